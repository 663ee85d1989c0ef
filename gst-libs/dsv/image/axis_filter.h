#pragma once

#include <vector>

namespace dsv {

// The weights of consecutive inputs in one output.
struct Taps {
  int first = 0;
  std::vector<float> weights;

  int end() const { return first + static_cast<int>(weights.size()); }
  void add(int index, double weight);
};

// A linear map along one axis of an image: the taps of each output.
using AxisFilter = std::vector<Taps>;

// The mean over each output's span when shrinking, and linear interpolation when enlarging.
AxisFilter resampling(int from, int to);

// Linear interpolation between the two inputs around each output's centre.
AxisFilter interpolation(int from, int to);

// A triangle that sums to 1, with the border mirrored. Above 1, the radius is a whole number.
AxisFilter triangle_smoothing(int count, double radius);

// Spreads each of cells * side inputs over the two nearest cell centres, and sums.
AxisFilter bilinear_pooling(int cells, int side);

// `first`, then `second`, as one filter.
AxisFilter chained(const AxisFilter& first, const AxisFilter& second);

// The most consecutive inputs that one output needs.
int reach(const AxisFilter& filter);

}  // namespace dsv
