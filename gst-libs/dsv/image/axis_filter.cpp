#include "dsv/image/axis_filter.h"

#include <algorithm>
#include <cmath>

namespace dsv {

void Taps::add(int index, double weight) {
  if (weight == 0) return;
  if (weights.empty()) first = index;
  if (index < first) {
    weights.insert(weights.begin(), first - index, 0);
    first = index;
  }
  if (index >= end()) weights.resize(index - first + 1);
  weights[index - first] += static_cast<float>(weight);
}

AxisFilter resampling(int from, int to) {
  if (to > from) return interpolation(from, to);
  AxisFilter filter(to);
  // In units of 1/to of an input, where all edges are whole numbers.
  for (int64_t i = 0; i < to; ++i) {
    for (int64_t input = i * from / to; input * to < (i + 1) * from; ++input) {
      const int64_t shared =
          std::min((input + 1) * to, (i + 1) * from) - std::max(input * to, i * from);
      filter[i].add(static_cast<int>(input), static_cast<double>(shared) / from);
    }
  }
  return filter;
}

AxisFilter interpolation(int from, int to) {
  AxisFilter filter(to);
  for (int i = 0; i < to; ++i) {
    const double position = std::clamp((i + 0.5) * from / to - 0.5, 0.0, from - 1.0);
    const int before = static_cast<int>(position);
    filter[i].add(before, 1 - (position - before));
    filter[i].add(before + 1, position - before);
  }
  return filter;
}

AxisFilter triangle_smoothing(int count, double radius) {
  const int half = static_cast<int>(std::ceil(radius));
  // A radius below 1 keeps three taps and sharpens the peak, to a triangle's variance.
  const double peak = radius > 0 && radius < 1 ? 12 / radius / (radius + 2) - 2 : half + 1;
  const double total = peak + half * (half + 1);
  AxisFilter filter(count);
  for (int i = 0; i < count; ++i) {
    for (int offset = -half; offset <= half; ++offset) {
      const int folded = ((i + offset) % (2 * count) + 2 * count) % (2 * count);
      filter[i].add(std::min(folded, 2 * count - 1 - folded),
                    (offset == 0 ? peak : half + 1 - std::abs(offset)) / total);
    }
  }
  return filter;
}

AxisFilter bilinear_pooling(int cells, int side) {
  AxisFilter filter(cells);
  for (int input = 0; input < cells * side; ++input) {
    const double position = (input + 0.5) / side - 0.5;
    const int before = static_cast<int>(std::floor(position));
    if (before >= 0) filter[before].add(input, 1 - (position - before));
    if (before + 1 < cells) filter[before + 1].add(input, position - before);
  }
  return filter;
}

AxisFilter chained(const AxisFilter& first, const AxisFilter& second) {
  AxisFilter filter(second.size());
  for (size_t i = 0; i < second.size(); ++i) {
    for (int middle = second[i].first; middle < second[i].end(); ++middle) {
      const double weight = second[i].weights[middle - second[i].first];
      const Taps& inner = first[middle];
      for (int input = inner.first; input < inner.end(); ++input)
        filter[i].add(input, weight * inner.weights[input - inner.first]);
    }
  }
  return filter;
}

int reach(const AxisFilter& filter) {
  size_t most = 1;
  for (const Taps& taps : filter) most = std::max(most, taps.weights.size());
  return static_cast<int>(most);
}

}  // namespace dsv
