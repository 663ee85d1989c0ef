#include "dsv/image/fidelity.h"

#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/image/fidelity.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/yuv-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

// Sums products along one row, which is short enough for 32 bits a lane.
class RowSum {
 public:
  // An implicit constructor would not be compiled for the target.
  RowSum() : even_(hn::Zero(kInts)), odd_(hn::Zero(kInts)) {}

  HWY_INLINE void add(Levels a, Levels b) {
    even_ = hn::ReorderWidenMulAccumulate(kInts, a, b, even_, odd_);
  }
  HWY_INLINE void add_square(Levels a) { add(a, a); }
  uint64_t total() const {
    int32_t lanes[hn::MaxLanes(kInts)];
    hn::StoreU(even_ + odd_, kInts, lanes);
    return std::accumulate(std::begin(lanes), std::end(lanes), uint64_t{0});
  }

 private:
  static constexpr hn::ScalableTag<int32_t> kInts{};
  hn::Vec<decltype(kInts)> even_, odd_;
};

// Lanes past `remaining` read as zero.
HWY_INLINE Levels load_within(const uint8_t* from, int remaining) {
  const Levels values = load_levels(from);
  if (remaining >= kShortLanes) return values;
  return hn::IfThenElseZero(hn::FirstN(kShorts, remaining), values);
}

HWY_INLINE RgbLevels load_rgb(const RgbImage& image, int x, int y) {
  const int remaining = image.size().width - x;
  return {load_within(image.row(0, y) + x, remaining), load_within(image.row(1, y) + x, remaining),
          load_within(image.row(2, y) + x, remaining)};
}

Fidelity::Totals compare_rgb(const RgbImage& clean, const RgbImage& distorted,
                             const YuvEncoding& encoding) {
  const YuvMatrix matrix(encoding);
  Fidelity::Totals totals{.pixels = static_cast<uint64_t>(clean.size().area())};
  for (int y = 0; y < clean.size().height; ++y) {
    RowSum luma_error;
    RowSum rgb_error;
    RowSum level;
    for (int x = 0; x < clean.size().width; x += kShortLanes) {
      const RgbLevels a = load_rgb(clean, x, y);
      const RgbLevels b = load_rgb(distorted, x, y);
      luma_error.add_square(round_fine(matrix.to_luma(to_fine(a))) -
                            round_fine(matrix.to_luma(to_fine(b))));
      rgb_error.add_square(a.red - b.red);
      rgb_error.add_square(a.green - b.green);
      rgb_error.add_square(a.blue - b.blue);
      level.add(b.red + b.green + b.blue, levels(1));
    }
    totals.luma_squared_error += luma_error.total();
    totals.rgb_squared_error += rgb_error.total();
    totals.rgb_sum += level.total();
  }
  return totals;
}

uint64_t compare_stored_luma(const Frame& clean, const Frame& distorted) {
  const int width = clean.size.width;
  const size_t pitch = round_up(width, kVectorBytes);
  const AlignedArray<uint8_t> storage(4 * pitch);
  const auto luma_row = [&](const Frame& frame, int y, uint8_t* arrays) {
    const Frame::Component& luma = frame.components[0];
    split_row(frame.row(luma.plane, y), width * luma.step, luma.step, arrays, pitch);
    return arrays + luma.offset * pitch;
  };
  uint64_t total = 0;
  for (int y = 0; y < clean.size.height; ++y) {
    const uint8_t* const a = luma_row(clean, y, storage.data());
    const uint8_t* const b = luma_row(distorted, y, storage.data() + 2 * pitch);
    RowSum error;
    for (int x = 0; x < width; x += kShortLanes) {
      error.add_square(load_within(a + x, width - x) - load_within(b + x, width - x));
    }
    total += error.total();
  }
  return total;
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {
namespace {

double psnr(uint64_t squared_error, uint64_t samples) {
  return 10 * std::log10(255.0 * 255 * static_cast<double>(samples) /
                         static_cast<double>(squared_error));
}

}  // namespace

HWY_EXPORT(compare_rgb);
HWY_EXPORT(compare_stored_luma);

Fidelity::Totals Fidelity::compare(const Frame& clean, const Frame& distorted) {
  read_rgb(clean, clean_rgb_);
  read_rgb(distorted, distorted_rgb_);
  Totals totals = HWY_DYNAMIC_DISPATCH(compare_rgb)(clean_rgb_, distorted_rgb_, clean.yuv);
  if (clean.model != ColourModel::kRgb && clean.model == distorted.model &&
      clean.yuv == distorted.yuv) {
    totals.luma_squared_error = HWY_DYNAMIC_DISPATCH(compare_stored_luma)(clean, distorted);
  }
  return totals;
}

Fidelity::Totals& Fidelity::Totals::operator+=(const Totals& other) {
  pixels += other.pixels;
  luma_squared_error += other.luma_squared_error;
  rgb_squared_error += other.rgb_squared_error;
  rgb_sum += other.rgb_sum;
  return *this;
}

double Fidelity::Totals::luma_psnr() const { return psnr(luma_squared_error, pixels); }
double Fidelity::Totals::rgb_psnr() const { return psnr(rgb_squared_error, 3 * pixels); }
double Fidelity::Totals::mean_level() const {
  return static_cast<double>(rgb_sum) / static_cast<double>(3 * pixels);
}

}  // namespace dsv
#endif
