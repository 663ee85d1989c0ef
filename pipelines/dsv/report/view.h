#pragma once

#include <fmt/core.h>

#include <vector>

#include "study/distortions.h"
#include "study/task.h"

// Ways into results.json that all parts of the report share.
namespace dsv {

inline std::vector<const Json*> records_for(const Json& list, const Json& sequence) {
  std::vector<const Json*> found;
  for (const Json& record : list) {
    if (record.at("sequence") == sequence.at("name")) found.push_back(&record);
  }
  return found;
}

// One for each method.
inline std::vector<const Json*> results_for(const Json& results, const Json& sequence) {
  return records_for(results.at("results"), sequence);
}

// Of a result or a comparison. Detection goes without saying.
inline Task task_of(const Json& record) {
  const std::string name = record.value("task", std::string(task_name(Task::kDetection)));
  const auto* const task = std::ranges::find(kTasks, name, task_name);
  if (task == kTasks.end()) throw Error("the results have the task \"{}\"; use a later dsv", name);
  return *task;
}

// What intervals are drawn from.
inline std::string_view units_of(Task task) {
  return task == Task::kSingleTarget ? "targets" : "frames";
}

inline constexpr const char* kBaselineName = "a box that never moves";

using NamedCells = std::vector<std::pair<std::string, const Json*>>;

// Its figures on the clean video: once for each set of people that single-target trackers follow.
inline NamedCells baselines_of(const std::vector<const Json*>& methods) {
  NamedCells found;
  for (const Json* result : methods) {
    if (!result->contains("baseline")) continue;
    const Json& baseline = result->at("baseline");
    if (std::ranges::none_of(found, [&](const auto& known) { return *known.second == baseline; }))
      found.emplace_back(fmt::format("{}, for {}", kBaselineName, text(*result, "method")),
                         &baseline);
  }
  if (found.size() == 1) found[0].first = kBaselineName;
  return found;
}

inline const Distortion& distortion_of(const Json& axis) {
  return find_distortion(text(axis, "distortion"));
}

inline const Json& cells_on(const Json& result, const Json& axis) {
  return result.at("axes").at(text(axis, "name"));
}

// For each chain, its cells from the mildest.
inline std::vector<std::vector<const Json*>> chains_on(const Json& result, const Json& axis) {
  std::vector<std::vector<const Json*>> chains;
  const Json* before = nullptr;
  for (const Json& cell : cells_on(result, axis)) {
    if (before == nullptr || before->at("chain") != cell.at("chain")) chains.emplace_back();
    chains.back().push_back(before = &cell);
  }
  return chains;
}

// Calls visit(axis name, cell), for the reference first.
template <class Visit>
void for_each_cell(const Json& result, Visit visit) {
  visit("reference", result.at("reference"));
  for (const auto& [axis, cells] : result.at("axes").items()) {
    for (const Json& cell : cells) visit(axis, cell);
  }
}

inline std::string axis_title(const Json& axis) {
  if (axis.at("name") == axis.at("distortion")) return text(axis, "name");
  return fmt::format("{}: {}", text(axis, "name"), text(axis, "distortion"));
}

inline std::string figure(double value, int decimals = 2) {
  return std::isnan(value) ? "n/a" : fmt::format("{:.{}f}", value, decimals);
}

inline std::string interval_text(const Json& interval) {
  return interval.is_null() ? ""
                            : fmt::format("[{}, {}]", figure(number(interval.at(0))),
                                          figure(number(interval.at(1))));
}

}  // namespace dsv
