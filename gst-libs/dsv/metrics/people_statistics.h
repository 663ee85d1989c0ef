#pragma once

#include <map>
#include <optional>
#include <string>

#include "dsv/labels/box.h"

namespace dsv {

// The heights and numbers of people, as in the first paper's Table I.
class PeopleStatistics {
 public:
  void add_frame() { ++frames_; }
  void add_person(const Box& person);

  int64_t boxes() const { return boxes_; }
  double per_frame() const { return static_cast<double>(boxes_) / frames_; }
  double mean_height() const { return height_sum_ / static_cast<double>(boxes_); }
  // The paper's Hvc: the standard deviation of height over its mean.
  double height_variation() const;

  // Says so if most people are shorter than the smallest box that a detector gives.
  std::optional<std::string> size_warning(double smallest_box) const;

 private:
  int frames_ = 0;
  int64_t boxes_ = 0;
  double height_sum_ = 0;
  double squared_height_sum_ = 0;
  std::map<int, int64_t> count_by_height_;
};

}  // namespace dsv
