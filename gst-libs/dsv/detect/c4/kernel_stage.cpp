#include "dsv/detect/c4/kernel_stage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/c4/kernel_stage.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace {

int32_t intersection_kernel(const c4::Descriptor& counts, const int16_t* weights) {
  constexpr hn::ScalableTag<int16_t> kShorts;
  constexpr hn::ScalableTag<int32_t> kInts;
  auto even = hn::Zero(kInts);
  auto odd = hn::Zero(kInts);
  for (size_t i = 0; i < c4::kFeatures; i += hn::Lanes(kShorts)) {
    const auto count = hn::LoadU(kShorts, &counts[i]);
    auto sum = hn::Zero(kInts);
    HWY_UNROLL(8)
    for (size_t knot = 0; knot < c4::kKnots.size(); ++knot) {
      sum = hn::ReorderWidenMulAccumulate(kInts, hn::Min(count, hn::Set(kShorts, c4::kKnots[knot])),
                                          hn::Load(kShorts, weights + knot * c4::kFeatures + i),
                                          sum, odd);
    }
    even += sum;
  }
  return hn::GetLane(hn::SumOfLanes(kInts, hn::RearrangeToOddPlusEven(even, odd)));
}

}  // namespace
}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(intersection_kernel);

namespace c4 {
namespace {

// Adds kChange for each pixel in `rows` rows of every block of a window at (x, y), from the top.
template <int kChange>
void count_rows(const CensusLevel& level, int x, int y, int rows, Descriptor& counts) {
  for (int row = 0; row < rows; ++row) {
    for (int block_row = 0; block_row < kBlocks.height; ++block_row) {
      const uint8_t* const codes = level.row(y + 1 + row + block_row * kCell.height) + x + 1;
      int16_t* const blocks = &counts[block_row * kBlocks.width * kCodes];
      // Taking turns between blocks keeps runs of one code from waiting on one counter.
#pragma GCC unroll 48
      for (int i = 0; i < kInterior.width * kBlocks.width; ++i) {
        const int column = i % kBlocks.width;
        (blocks + column * kCodes)[codes[column * kCell.width + i / kBlocks.width]] += kChange;
      }
    }
  }
}

}  // namespace

Descriptor describe(const CensusLevel& level, const Window& window) {
  Descriptor counts{};
  count_rows<1>(level, window.x, window.y, kInterior.height, counts);
  return counts;
}

KernelStage::KernelStage(const trained::Filter& filter)
    : filter_{.scale = filter.scale, .bias = filter.bias}, weights_(filter.weights.size()) {
  std::ranges::copy(filter.weights, weights_.data());
}

std::vector<Window> KernelStage::rescore(const CensusLevel& level, std::vector<Window> windows,
                                         float threshold) const {
  std::ranges::sort(windows, {}, [](const Window& w) { return std::pair(w.x, w.y); });
  alignas(kVectorBytes) Descriptor counts;
  const Window* last = nullptr;
  for (Window& window : windows) {
    // Candidates come in clusters, and most of a neighbour's counts carry over.
    if (last != nullptr && last->x == window.x && 2 * (window.y - last->y) < kInterior.height) {
      count_rows<-1>(level, window.x, last->y, window.y - last->y, counts);
      count_rows<1>(level, window.x, last->y + kInterior.height, window.y - last->y, counts);
    } else {
      counts = describe(level, window);
    }
    window.score =
        filter_.score(HWY_DYNAMIC_DISPATCH(intersection_kernel)(counts, weights_.data()));
    last = &window;
  }
  std::erase_if(windows, [&](const Window& window) { return window.score < threshold; });
  return windows;
}

}  // namespace c4
}  // namespace dsv
#endif
