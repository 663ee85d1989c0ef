#include "dsv/track/tld/lucas_kanade.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/track/tld/lucas_kanade.cpp"
#include <hwy/foreach_target.h>

#include "dsv/track/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::tld::HWY_NAMESPACE {
using namespace dsv::HWY_NAMESPACE;

constexpr int kRadius = 4;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kMostIterations = 20;
constexpr float kSmallestStep = 0.03F;

// A window's row fits in this many lanes.
constexpr int kPitch = 16;
constexpr hn::CappedTag<int16_t, kPitch> kRow;
constexpr hn::Repartition<int32_t, decltype(kRow)> kSums;
constexpr int kLanes = hn::MaxLanes(kRow);
using Row = hn::Vec<decltype(kRow)>;

HWY_INLINE Row fraction(float value) {
  return hn::Set(kRow, static_cast<int16_t>(value * INT16_MAX));
}

HWY_INLINE Row load(const int16_t* from) { return hn::LoadU(kRow, from); }

// Calls sink(index, levels) over a square of interpolated pixels, in 32nds of a level.
template <int kRows, class Sink>
HWY_INLINE void sample(const GreyImage& image, Point centre, const Sink& sink) {
  constexpr float kReach = (kRows - 1) / 2.0F;
  const float left = std::floor(centre.x - kReach);
  const float top = std::floor(centre.y - kReach);
  const Row rightwards = fraction(centre.x - kReach - left);
  const Row downwards = fraction(centre.y - kReach - top);
  const ptrdiff_t pitch = image.pitch();
  const auto fine = [](const uint8_t* pixels) HWY_ATTR {
    const hn::Rebind<uint8_t, decltype(kRow)> bytes;
    return hn::ShiftLeft<5>(hn::PromoteTo(kRow, hn::LoadU(bytes, pixels)));
  };
  const auto across = [&](const uint8_t* pixels) HWY_ATTR {
    return fine(pixels) + hn::MulFixedPoint15(fine(pixels + 1) - fine(pixels), rightwards);
  };
  for (int x = 0; x < kRows; x += kLanes) {
    const uint8_t* pixels = image.row(static_cast<int>(top)) + static_cast<int>(left) + x;
    Row upper = across(pixels);
    HWY_UNROLL(11)
    for (int y = 0; y < kRows; ++y) {
      const Row lower = across(pixels += pitch);
      sink(y * kPitch + x, upper + hn::MulFixedPoint15(lower - upper, downwards));
      upper = lower;
    }
  }
}

HWY_INLINE bool is_within(const GreyImage& image, Point point, float margin) {
  return point.x >= -margin && point.x <= static_cast<float>(image.size().width - 1) + margin &&
         point.y >= -margin && point.y <= static_cast<float>(image.size().height - 1) + margin;
}

// Moves `guess` to the match on one level. If there is none, it is left as it was.
bool refine(const GreyImage& from, Point point, const GreyImage& to, Point& guess) {
  HWY_ALIGN int16_t around[(kSide + 3) * kPitch] = {};
  sample<kSide + 2>(from, point,
                    [&](int at, Row levels) HWY_ATTR { hn::Store(levels, kRow, around + at); });
  const int16_t* const window = around + kPitch + 1;

  // Scharr's, in 16ths of a level, so that sums of products fit 32 bits.
  const auto slope = [](const int16_t* at, int along, int aside) HWY_ATTR {
    const auto rise = [&](int by)
                          HWY_ATTR { return load(at + by + along) - load(at + by - along); };
    return hn::MulFixedPoint15(rise(-aside) + rise(aside), fraction(3.0F / 64)) +
           hn::MulFixedPoint15(rise(0), fraction(10.0F / 64));
  };
  HWY_ALIGN int16_t slopes_x[kSide * kPitch];
  HWY_ALIGN int16_t slopes_y[kSide * kPitch];
  auto sum_xx = hn::Zero(kSums);
  auto sum_xy = sum_xx;
  auto sum_yy = sum_xx;
  for (int x = 0; x < kSide; x += kLanes) {
    const auto inside = hn::FirstN(kRow, std::min(kLanes, kSide - x));
    for (int at = x; at < kSide * kPitch; at += kPitch) {
      const Row slope_x = hn::IfThenElseZero(inside, slope(window + at, 1, kPitch));
      const Row slope_y = hn::IfThenElseZero(inside, slope(window + at, kPitch, 1));
      hn::Store(slope_x, kRow, slopes_x + at);
      hn::Store(slope_y, kRow, slopes_y + at);
      sum_xx += pair_products(slope_x, slope_x);
      sum_xy += pair_products(slope_x, slope_y);
      sum_yy += pair_products(slope_y, slope_y);
    }
  }
  const int64_t xx = lane_sum(sum_xx);
  const int64_t xy = lane_sum(sum_xy);
  const int64_t yy = lane_sum(sum_yy);
  if (xx * yy == xy * xy) return false;
  // The half is that of 16ths over 32nds.
  const float gain = 0.5F / static_cast<float>(xx * yy - xy * xy);

  Point match = guess;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    if (!is_within(to, match, kRadius)) return false;
    auto sum_x = hn::Zero(kSums);
    auto sum_y = sum_x;
    sample<kSide>(to, match, [&](int at, Row levels) HWY_ATTR {
      const Row error = load(window + at) - levels;
      sum_x += pair_products(error, load(slopes_x + at));
      sum_y += pair_products(error, load(slopes_y + at));
    });
    const int64_t pull_x = lane_sum(sum_x);
    const int64_t pull_y = lane_sum(sum_y);
    const Point step{gain * static_cast<float>(yy * pull_x - xy * pull_y),
                     gain * static_cast<float>(xx * pull_y - xy * pull_x)};
    match = {match.x + step.x, match.y + step.y};
    if (step.x * step.x + step.y * step.y < kSmallestStep * kSmallestStep) break;
  }
  if (!is_within(to, match, kRadius)) return false;
  guess = match;
  return true;
}

std::optional<Point> follow_kernel(const PyramidView& from, const PyramidView& to, Point point) {
  if (!is_within(from.level(0), point, 0.5F)) return std::nullopt;
  const auto times = [](Point at, float factor) { return Point{at.x * factor, at.y * factor}; };
  Point guess = times(point, 1.0F / (1 << (PyramidView::kLevels - 1)));
  for (int level = PyramidView::kLevels - 1; level > 0; --level) {
    refine(from.level(level), times(point, 1 / static_cast<float>(1 << level)), to.level(level),
           guess);
    guess = times(guess, 2);
  }
  if (!refine(from.level(0), point, to.level(0), guess)) return std::nullopt;
  return guess;
}

float correlation_kernel(const GreyImage& first, Point in_first, const GreyImage& second,
                         Point in_second) {
  constexpr int kRows = 10;
  // In 8ths of a level, for the sums to fit.
  const auto within = [](int at, Row levels) HWY_ATTR {
    const auto inside = hn::FirstN(kRow, std::min(kLanes, kRows - at % kPitch));
    return hn::IfThenElseZero(inside, hn::ShiftRight<2>(levels));
  };
  HWY_ALIGN int16_t kept[kRows * kPitch];
  sample<kRows>(first, in_first, [&](int at, Row levels) HWY_ATTR {
    hn::Store(within(at, levels), kRow, kept + at);
  });
  const auto zero = hn::Zero(kSums);
  auto sum_a = zero, sum_b = zero, sum_aa = zero, sum_ab = zero, sum_bb = zero;
  sample<kRows>(second, in_second, [&](int at, Row levels) HWY_ATTR {
    const Row a = load(kept + at);
    const Row b = within(at, levels);
    sum_a += pair_products(a, hn::Set(kRow, 1));
    sum_b += pair_products(b, hn::Set(kRow, 1));
    sum_aa += pair_products(a, a);
    sum_ab += pair_products(a, b);
    sum_bb += pair_products(b, b);
  });
  const double a = lane_sum(sum_a);
  const double b = lane_sum(sum_b);
  constexpr double kCount = kRows * kRows;
  const double spread = (kCount * lane_sum(sum_aa) - a * a) * (kCount * lane_sum(sum_bb) - b * b);
  return spread > 0 ? static_cast<float>((kCount * lane_sum(sum_ab) - a * b) / std::sqrt(spread))
                    : 0;
}

}  // namespace dsv::tld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::tld {

HWY_EXPORT(follow_kernel);
HWY_EXPORT(correlation_kernel);

void PyramidView::make(Scene& scene, Size size) {
  grey_.reset();  // So that its memory can serve again.
  grey_ = scene.view<GreyView>(size);
  for (int index = 1; index < kLevels; ++index) halve(level(index - 1), halves_[index - 1]);
}

std::optional<Point> follow_point(const PyramidView& from, const PyramidView& to, Point point) {
  return HWY_DYNAMIC_DISPATCH(follow_kernel)(from, to, point);
}

float correlation(const GreyImage& first, Point in_first, const GreyImage& second,
                  Point in_second) {
  return HWY_DYNAMIC_DISPATCH(correlation_kernel)(first, in_first, second, in_second);
}

}  // namespace dsv::tld
#endif
