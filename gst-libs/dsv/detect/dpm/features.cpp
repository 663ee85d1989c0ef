#include "dsv/detect/dpm/features.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/dpm/features.cpp"
#include <hwy/foreach_target.h>

#include "dsv/detect/gradient-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

using dpm::kDirections;
constexpr int kHalfTurn = kDirections / 2;

// Gives the magnitude, and the nearest of 18 directions. The borders between directions are
// compared exactly, since a vertical gradient, common in whole-number pixels, lies on one.
void direction_kernel(const Planes& image, int y, PlaneRow out) {
  constexpr float kBorderTangents[] = {0.17632698F, 0.57735027F, 1.19175359F, 2.74747742F};
  const PlaneRow row = image.row(y);
  const float* const above = image.row(y - 1).first;
  const float* const below = image.row(y + 1).first;
  for (int x = 0, width = image.size().width; x < width; x += kFloatLanes) {
    const auto [dx, dy, energy] = strongest_gradient(above + x, row[0] + x, below + x, row.pitch);
    Floats steps = floats(0);
    HWY_UNROLL(4)
    for (const float tangent : kBorderTangents)
      steps += hn::IfThenElseZero(hn::Abs(dy) > hn::Abs(dx) * floats(tangent), floats(1));
    const Floats downward = hn::IfThenElse(dx < floats(0), floats(kHalfTurn) - steps, steps);
    const Floats rightward = hn::IfThenElseZero(steps > floats(0), floats(kDirections) - steps);
    const Floats upward = hn::IfThenElse(dx > floats(0), rightward, floats(kHalfTurn) + steps);
    hn::Store(hn::Sqrt(energy), kFloats, out[0] + x);
    hn::Store(hn::IfThenElse(dy < floats(0), upward, downward), kFloats, out[1] + x);
  }
}

// Sums rows of gradients into one row for each direction. Nothing is scattered.
void sort_down_kernel(std::span<const PlaneRow> rows, const float* weights, int width,
                      PlaneRow out) {
  constexpr int kAtOnce = kFloatLanes == 16 ? kDirections : kHalfTurn;
  for (int x = 0; x < width; x += kFloatLanes) {
    HWY_UNROLL(2)
    for (int first = 0; first < kDirections; first += kAtOnce) {
      Floats sums[kAtOnce];
      HWY_UNROLL(18)
      for (Floats& sum : sums) sum = floats(0);
      for (size_t i = 0; i < rows.size(); ++i) {
        const Floats vote = hn::Load(kFloats, rows[i][0] + x) * floats(weights[i]);
        const Floats direction = hn::Load(kFloats, rows[i][1] + x);
        HWY_UNROLL(18)
        for (int bin = 0; bin < kAtOnce; ++bin)
          sums[bin] +=
              hn::IfThenElseZero(direction == floats(static_cast<float>(first + bin)), vote);
      }
      HWY_UNROLL(18)
      for (int bin = 0; bin < kAtOnce; ++bin) hn::Store(sums[bin], kFloats, out[first + bin] + x);
    }
  }
}

// Writes each cell's energy after its histogram.
void energy_kernel(PlaneRow cells, int width) {
  for (int x = 0; x < width; x += kFloatLanes) {
    Floats energy = floats(0);
    for (int bin = 0; bin < kHalfTurn; ++bin) {
      const Floats both =
          hn::Load(kFloats, cells[bin] + x) + hn::Load(kFloats, cells[bin + kHalfTurn] + x);
      energy = hn::MulAdd(both, both, energy);
    }
    hn::Store(energy, kFloats, cells[kDirections] + x);
  }
}

void normalise_kernel(PlaneRow above, PlaneRow cells, PlaneRow below, int width, PlaneRow out) {
  for (int x = 0; x < width; x += kFloatLanes) {
    const auto inside = hn::FirstN(kFloats, width - x);
    const auto put = [&](int feature, Floats value) HWY_ATTR {
      hn::Store(hn::IfThenElseZero(inside, value), kFloats, out[feature] + x);
    };
    const auto block = [&](PlaneRow other, int left) HWY_ATTR {
      const auto pair = [&](const float* energy) HWY_ATTR {
        return hn::LoadU(kFloats, energy + x + left) + hn::LoadU(kFloats, energy + x + left + 1);
      };
      return floats(1) /
             hn::Sqrt(pair(cells[kDirections]) + pair(other[kDirections]) + floats(1e-4F));
    };
    const Floats scales[4] = {block(below, 1), block(above, 1), block(below, 0), block(above, 0)};
    Floats energies[4] = {floats(0), floats(0), floats(0), floats(0)};
    for (int bin = 0; bin < kHalfTurn; ++bin) {
      const Floats forth = hn::LoadU(kFloats, cells[bin] + x + 1);
      const Floats back = hn::LoadU(kFloats, cells[bin + kHalfTurn] + x + 1);
      Floats sums[3] = {floats(0), floats(0), floats(0)};
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) {
        const Floats clipped_forth = hn::Min(forth * scales[i], floats(0.2F));
        const Floats clipped_back = hn::Min(back * scales[i], floats(0.2F));
        sums[0] += clipped_forth;
        sums[1] += clipped_back;
        sums[2] += hn::Min((forth + back) * scales[i], floats(0.2F));
        energies[i] += clipped_forth + clipped_back;
      }
      HWY_UNROLL(3)
      for (int i = 0; i < 3; ++i) put(bin + i * kHalfTurn, sums[i] * floats(0.5F));
    }
    for (int i = 0; i < 4; ++i) put(3 * kHalfTurn + i, energies[i] * floats(0.2357F));
    put(dpm::kOutsideFeature, floats(-1));
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(direction_kernel);
HWY_EXPORT(sort_down_kernel);
HWY_EXPORT(energy_kernel);
HWY_EXPORT(normalise_kernel);

namespace dpm {
namespace {

int grid_side(int pixels, int cell) { return (2 * pixels + cell) / (2 * cell); }

// The grid's outermost pixels do not vote. Where it is larger than the image, the last gradient
// that there is votes again.
AxisFilter pooling_along(int pixels, int cell) {
  const int grid = grid_side(pixels, cell);
  AxisFilter voters(static_cast<size_t>(grid) * cell);
  for (int i = 1; i < grid * cell - 1; ++i) voters[i].add(std::min(i, pixels - 2), 1);
  return chained(voters, bilinear_pooling(grid, cell));
}

}  // namespace

Size FeatureMaker::cells_in(Size image, int cell) {
  if (std::min(image.width, image.height) < 3) return {};
  return {grid_side(image.width, cell) - 2, grid_side(image.height, cell) - 2};
}

FeatureMaker::FeatureMaker(Size image, int cell)
    : cells_(cells_in(image, cell)),
      pooling_(SeparableFilter::alike([=](int side) { return pooling_along(side, cell); }, image)) {
}

void FeatureMaker::stream(const Planes& image, int depth, int margin,
                          const std::function<void(const RowSource&)>& use) const {
  const int width = image.size().width;
  RowStream gradients(width, 2, reach(pooling_.down()), [&](int y, PlaneRow row) {
    HWY_DYNAMIC_DISPATCH(direction_kernel)(image, y, row);
  });
  const Planes columns({width, 1}, kDirections);
  std::vector<PlaneRow> rows;
  RowStream histograms(cells_.width + 2, kDirections + 1, 3, [&](int y, PlaneRow row) {
    const Taps& taps = pooling_.down()[y];
    rows.clear();
    for (int input = taps.first; input < taps.end(); ++input) rows.push_back(gradients.row(input));
    HWY_DYNAMIC_DISPATCH(sort_down_kernel)(rows, taps.weights.data(), width, columns.row(0));
    pooling_.filter_across(columns.row(0), kDirections, row);
    HWY_DYNAMIC_DISPATCH(energy_kernel)(row, cells_.width + 2);
  });
  const int left = round_up(margin, kVectorFloats);
  RowStream features(left + cells_.width + margin, kFeatures, depth, [&](int y, PlaneRow row) {
    const std::array near{histograms.row(y), histograms.row(y + 1), histograms.row(y + 2)};
    HWY_DYNAMIC_DISPATCH(normalise_kernel)
    (near[0], near[1], near[2], cells_.width, row.from(0, left));
  });
  use([&](int y) { return features.row(y).from(0, left); });
}

}  // namespace dpm
}  // namespace dsv
#endif
