#include "dsv/track/struck/haar.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/track/struck/haar.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"
#include "dsv/track/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::struck::HWY_NAMESPACE {
using namespace dsv::HWY_NAMESPACE;

constexpr hn::ScalableTag<int32_t> kInts;
constexpr hn::ScalableTag<uint32_t> kSums;
constexpr hn::ScalableTag<int16_t> kPairs;

// `sums_at(offset)` reads the integral at that offset from the corner of each lane's box.
template <class Read>
HWY_INLINE void fill_lanes(const HaarFeatures::Rectangle* rectangle,
                           const HaarFeatures::Feature* feature, const Read& sums_at, int lane,
                           SampleBlock& block) {
  const auto next_feature = [&]() HWY_ATTR {
    auto sum = hn::Zero(kInts);
    for (int left = feature->rectangles; left > 0; --left, ++rectangle) {
      const int top = rectangle->corner;
      const int bottom = top + rectangle->down;
      const auto inside = sums_at(bottom + rectangle->width) - sums_at(bottom) -
                          sums_at(top + rectangle->width) + sums_at(top);
      sum += hn::BitCast(kInts, inside) * hn::Set(kInts, rectangle->weight);
    }
    const Floats value = hn::ConvertTo(kFloats, sum) * floats(feature++->scale);
    return hn::NearestInt(hn::Min(hn::Max(value, floats(-kUnit)), floats(kUnit)));
  };
  auto squared_length = hn::Zero(kInts);
  for (auto& pairs : block.pairs) {
    const auto low = hn::And(next_feature(), hn::Set(kInts, 0xffff));
    const auto both = hn::BitCast(kPairs, hn::Or(low, hn::ShiftLeft<16>(next_feature())));
    hn::Store(both, kPairs, pairs[lane]);
    squared_length += pair_products(both, both);
  }
  hn::Store(squared_length, kInts, block.squared_lengths + lane);
}

void run_kernel(const HaarFeatures::Rectangle* rectangles, const HaarFeatures::Feature* features,
                const uint32_t* corner, SampleBlock& block) {
  for (int lane = 0; lane < SampleBlock::kSamples; lane += kFloatLanes) {
    const auto load = [&](int offset) HWY_ATTR { return hn::LoadU(kSums, corner + lane + offset); };
    fill_lanes(rectangles, features, load, lane, block);
  }
}

void each_kernel(const HaarFeatures::Rectangle* rectangles, const HaarFeatures::Feature* features,
                 const uint32_t* sums, const int32_t* corners, SampleBlock& block) {
  for (int lane = 0; lane < SampleBlock::kSamples; lane += kFloatLanes) {
    const auto indices = hn::LoadU(kInts, corners + lane);
    const auto gather = [&](int offset)
                            HWY_ATTR { return hn::GatherIndex(kSums, sums + offset, indices); };
    fill_lanes(rectangles, features, gather, lane, block);
  }
}

}  // namespace dsv::struck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::struck {
namespace {

// In shares of a feature's own square.
struct Part {
  double x, y, width, height;
  int weight;
};

struct Pattern {
  double factor;
  std::vector<Part> parts;
};

std::vector<Pattern> patterns() {
  constexpr double kThird = 1.0 / 3;
  return {{0.5, {{0, 0, 1, 0.5, 1}, {0, 0.5, 1, 0.5, -1}}},
          {0.5, {{0, 0, 0.5, 1, 1}, {0.5, 0, 0.5, 1, -1}}},
          {2 * kThird,
           {{0, 0, kThird, 1, 1}, {kThird, 0, kThird, 1, -2}, {2 * kThird, 0, kThird, 1, 1}}},
          {2 * kThird,
           {{0, 0, 1, kThird, 1}, {0, kThird, 1, kThird, -2}, {0, 2 * kThird, 1, kThird, 1}}},
          {0.5,
           {{0, 0, 0.5, 0.5, 1},
            {0.5, 0.5, 0.5, 0.5, 1},
            {0, 0.5, 0.5, 0.5, -1},
            {0.5, 0, 0.5, 0.5, -1}}},
          {0.75, {{0, 0, 1, 1, 1}, {0.25, 0.25, 0.5, 0.5, -4}}}};
}

// A product that should be whole may fall just short.
int truncated(double value) { return static_cast<int>(value + 1e-9); }

}  // namespace

HWY_EXPORT(run_kernel);
HWY_EXPORT(each_kernel);

HaarFeatures::HaarFeatures(Size box, int frame_width) {
  const int pitch = IntegralView::pitch_for(frame_width);
  const auto add = [&](const Pattern& pattern, double x, double y, double side) {
    const double width = side * box.width;
    const double height = side * box.height;
    for (const Part& part : pattern.parts) {
      const int left = truncated(x * box.width + (part.x - 0.5) * width + 0.5);
      const int top = truncated(y * box.height + (part.y - 0.5) * height + 0.5);
      rectangles_.push_back({top * pitch + left, truncated(part.width * width),
                             truncated(part.height * height) * pitch, part.weight});
    }
    features_.push_back({static_cast<int>(pattern.parts.size()),
                         static_cast<float>(kUnit / (255 * pattern.factor * width * height))});
  };
  for (const Pattern& pattern : patterns()) {
    for (const double y : {0.2, 0.4, 0.6, 0.8}) {
      for (const double x : {0.2, 0.4, 0.6, 0.8}) {
        for (const double side : {0.2, 0.4}) add(pattern, x, y, side);
      }
    }
  }
}

void HaarFeatures::of_run(const IntegralView& integral, int corner, SampleBlock& block) const {
  HWY_DYNAMIC_DISPATCH(run_kernel)
  (rectangles_.data(), features_.data(), integral.row(0) + corner, block);
}

void HaarFeatures::of_each(const IntegralView& integral, const int32_t* corners,
                           SampleBlock& block) const {
  HWY_DYNAMIC_DISPATCH(each_kernel)
  (rectangles_.data(), features_.data(), integral.row(0), corners, block);
}

}  // namespace dsv::struck
#endif
