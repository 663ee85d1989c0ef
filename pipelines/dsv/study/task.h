#pragma once

#include <array>
#include <string_view>

namespace dsv {

// What a method does. Accuracy means something else for each, so only methods of one are compared.
enum class Task { kDetection, kSingleTarget, kManyTargets };

inline constexpr std::array kTasks{Task::kDetection, Task::kSingleTarget, Task::kManyTargets};

// As in results.json.
constexpr std::string_view task_name(Task task) {
  if (task == Task::kDetection) return "detection";
  return task == Task::kSingleTarget ? "single-target" : "many-targets";
}

}  // namespace dsv
