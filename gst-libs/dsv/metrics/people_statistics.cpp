#include "dsv/metrics/people_statistics.h"

#include <cmath>

namespace dsv {

void PeopleStatistics::add_person(const Box& person) {
  ++boxes_;
  height_sum_ += person.height;
  squared_height_sum_ += double{person.height} * person.height;
  ++count_by_height_[static_cast<int>(person.height)];
}

double PeopleStatistics::height_variation() const {
  const double mean = mean_height();
  return std::sqrt(std::max(0.0, squared_height_sum_ / static_cast<double>(boxes_) - mean * mean)) /
         mean;
}

std::optional<std::string> PeopleStatistics::size_warning(double smallest_box) const {
  int64_t shorter = 0;
  for (const auto& [height, count] : count_by_height_) {
    if (height + 1 <= smallest_box) shorter += count;
  }
  if (2 * shorter <= boxes_) return std::nullopt;
  return fmt::format(
      "{}% of the labelled people are shorter than the {:.0f} px that the detector "
      "looks for (their mean height is {:.0f} px); lower its min-height",
      100 * shorter / boxes_, smallest_box, mean_height());
}

}  // namespace dsv
