#pragma once

#include <span>

#include "dsv/image/axis_filter.h"
#include "dsv/image/planes.h"

namespace dsv {

// Applies one AxisFilter across and another down, a row at a time. Any thread may use it.
class SeparableFilter {
 public:
  SeparableFilter(const AxisFilter& across, AxisFilter down);
  // `make` gives the filter for an axis from the same side of each of `sizes`.
  template <class Make, class... Sizes>
  static SeparableFilter alike(const Make& make, Sizes... sizes) {
    return {make(sizes.width...), make(sizes.height...)};
  }

  Size size() const { return {width_, static_cast<int>(down_.size())}; }
  const AxisFilter& down() const { return down_; }
  // The inputs of a row that are read.
  int input_width() const { return input_width_; }

  // Makes row y of some channels, times `gain`. It writes whole vectors, aligned or not.
  void filter_row(const RowSource& source, int y, int channels, PlaneRow out, float gain = 1) const;
  // The second half of that, for a row that the caller has filtered down.
  void filter_across(PlaneRow in, int channels, PlaneRow out, float gain = 1) const;

  // Gathers are slow, so each vector of output is a sum of picks: plain loads, each shuffled so
  // that as many lanes as it can serve get their next input.
  struct Picks {
    std::vector<int> ends;    // For each vector of output, the end of its picks.
    std::vector<int> starts;  // For each pick, its first input.
    AlignedArray<int32_t> lanes;
    AlignedArray<float> weights;
  };

 private:
  AxisFilter down_;
  int width_;
  int input_width_ = 0;
  Picks picks_;
};

}  // namespace dsv
