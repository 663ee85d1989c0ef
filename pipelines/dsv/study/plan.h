#pragma once

#include "study/condition.h"
#include "study/method.h"

namespace dsv {

struct Plan {
  Recipe recipe;
  std::vector<Method> methods;
  std::vector<Sequence> sequences;
  ScoringOptions options;
  Json versions;

  // Trackers get every frame, and detectors those that the sequence selects.
  std::vector<Condition> conditions(const Sequence& sequence, Task task) const;

  // Keys in the store. Only a tracker that starts from the labels has them in its key; for other
  // methods, new labels only score the boxes again.
  std::string measures_key(const Condition& condition) const;
  std::string cell_key(const Condition& condition, const Method& method) const;

  // The two halves of a method, as they run here. Either may be empty.
  static Launch detection_line(const Condition& condition, const Method& method);
  Launch tracking_line(const Sequence& sequence, const Method& method) const;
  // A line that gives this cell's accuracy by itself.
  Launch cell_line(const Condition& condition, const Method& method) const;
};

}  // namespace dsv
