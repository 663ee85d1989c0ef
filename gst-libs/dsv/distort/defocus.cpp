// The disc is a set of columns, each the one outside it and a little more. One walk along the rim
// gives all their sums, and a pixel adds one from each place beside it. So the work grows with the
// radius, not the area; and since nothing is subtracted, shadows stay exact beside highlights.

#include "dsv/distort/defocus.h"

#include <algorithm>

#include "dsv/distort/disc.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/distort/defocus.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/transfer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

// Vectors that are worked on side by side.
constexpr ptrdiff_t kAbreast = 4;
constexpr int kGroup = kAbreast * kFloatLanes;
// Work goes in tiles, so that the rows which neighbours share stay in the nearest cache.
constexpr int kTileRows = 16;

int mirrored(int index, int count) {
  if (index >= 0 && index < count) return index;
  const int within = (index < 0 ? -1 - index : index) % (2 * count);
  return within < count ? within : 2 * count - 1 - within;
}

class DiscFilter {
 public:
  DiscFilter(Size size, double radius, const Transfer& transfer)
      : size_(size),
        disc_(radius),
        tile_width_(std::max(256, round_up(10 * disc_.reach, kGroup)) -
                    round_up(2 * disc_.reach, kFloatLanes)),
        ring_rows_(std::min(size.height, kTileRows + 2 * disc_.reach)),
        ring_pitch_(pitch_for(size.width)),
        sums_pitch_(pitch_for(std::min(size.width, tile_width_))),
        ring_(ring_pitch_ * ring_rows_),
        sums_(sums_pitch_ * (disc_.reach + 1)),
        window_(kTileRows + 2 * disc_.reach),
        nearest_levels_(transfer.nearest_levels()) {
    std::ranges::transform(transfer.lights(), shares_.begin(),
                           [&](float light) { return static_cast<float>(light / disc_.area); });
  }

  template <ptrdiff_t kStep>
  void blur(const Frame::Plane& channel) {
    const int reach = disc_.reach;
    for (int top = 0, decoded = 0; top < size_.height; top += kTileRows) {
      const int rows = std::min(kTileRows, size_.height - top);
      for (; decoded < std::min(size_.height, top + rows + reach); ++decoded) {
        decode<kStep>(channel.data + decoded * channel.stride, ring_row(decoded) + reach);
      }
      for (int i = 0; i < rows + 2 * reach; ++i) {
        window_[i] = ring_row(mirrored(top + i - reach, size_.height));
      }
      for (int left = 0; left < size_.width; left += tile_width_) {
        const int count = std::min(tile_width_, size_.width - left);
        for (int y = 0; y < rows; ++y) {
          sum_columns(&window_[reach + y], left, count + 2 * reach);
          add_columns<kStep>(count, channel.data + (top + y) * channel.stride + left * kStep);
        }
      }
    }
  }

 private:
  // An odd number of cache lines, so that rows do not compete for a place in the cache.
  ptrdiff_t pitch_for(int width) const {
    constexpr int kLine = HWY_ALIGNMENT / sizeof(float);
    return round_up(width + 2 * disc_.reach + kGroup, 2 * kLine) + kLine;
  }

  float* ring_row(int y) const { return ring_.data() + y % ring_rows_ * ring_pitch_; }

  template <ptrdiff_t kStep>
  void decode(const uint8_t* samples, float* row) const {
    look_up<kStep, 1>(shares_.data(), samples, size_.width, row);
    for (int i = 0; i < disc_.reach; ++i) {
      row[-1 - i] = row[mirrored(-1 - i, size_.width)];
      row[size_.width + i] = row[mirrored(size_.width + i, size_.width)];
    }
  }

  // Leaves one row of sums for each of the disc's columns, the outermost first.
  HWY_NOINLINE void sum_columns(const float* const* centre, int left, int count) const {
    const ptrdiff_t pitch = sums_pitch_;
    for (int x = 0; x < count; x += kGroup) {
      const auto load = [&](ptrdiff_t row, ptrdiff_t i) HWY_ATTR {
        return hn::Load(kFloats, centre[row] + left + x + i * kFloatLanes);
      };
      Floats rows[kAbreast];
      Floats inner[kAbreast];
      Floats column[kAbreast];
      HWY_UNROLL(4)
      for (ptrdiff_t i = 0; i < kAbreast; ++i) {
        rows[i] = load(0, i);
        column[i] = inner[i] = floats(0);
      }
      float* sums = sums_.data() + x;
      ptrdiff_t distance = 0;
      for (const Disc::RimPixel pixel : disc_.rim) {
        HWY_UNROLL(4)
        for (ptrdiff_t i = 0; i < kAbreast; ++i) column[i] += rows[i] * floats(pixel.cover);
        if (pixel.ends_column) {
          HWY_UNROLL(4)
          for (ptrdiff_t i = 0; i < kAbreast; ++i) {
            hn::Store(column[i], kFloats, sums + i * kFloatLanes);
            column[i] = inner[i];
          }
          sums += pitch;
        } else {
          ++distance;
          HWY_UNROLL(4)
          for (ptrdiff_t i = 0; i < kAbreast; ++i) {
            inner[i] += rows[i];
            rows[i] = load(-distance, i) + load(distance, i);
          }
        }
      }
    }
  }

  template <ptrdiff_t kStep>
  HWY_NOINLINE void add_columns(int count, uint8_t* samples) const {
    const ptrdiff_t pitch = sums_pitch_;
    const ptrdiff_t reach = disc_.reach;
    for (int x = 0; x < count; x += kGroup) {
      const float* sums = sums_.data() + reach * pitch + reach + x;
      Floats light[kAbreast];
      HWY_UNROLL(4)
      for (ptrdiff_t i = 0; i < kAbreast; ++i)
        light[i] = hn::LoadU(kFloats, sums + i * kFloatLanes);
      for (ptrdiff_t distance = 1; distance <= reach; ++distance) {
        sums -= pitch;
        HWY_UNROLL(4)
        for (ptrdiff_t i = 0; i < kAbreast; ++i) {
          const float* const middle = sums + i * kFloatLanes;
          light[i] += hn::LoadU(kFloats, middle - distance) + hn::LoadU(kFloats, middle + distance);
        }
      }
      HWY_ALIGN int32_t indices[kGroup];
      HWY_UNROLL(4)
      for (ptrdiff_t i = 0; i < kAbreast; ++i) {
        hn::Store(light_index(light[i]), kInts, indices + i * kFloatLanes);
      }
      look_up<1, kStep>(nearest_levels_, indices, std::min(kGroup, count - x), samples + x * kStep);
    }
  }

  Size size_;
  Disc disc_;
  int tile_width_;
  int ring_rows_;
  ptrdiff_t ring_pitch_;
  ptrdiff_t sums_pitch_;
  AlignedArray<float> ring_;  // The light of the rows within reach, with mirrored margins.
  AlignedArray<float> sums_;
  std::vector<const float*> window_;  // The ring's rows from top to bottom.
  std::array<float, 256> shares_{};   // Each level's light over the disc's area.
  const uint8_t* nearest_levels_;
};

void defocus_kernel(const Frame& frame, double radius, RgbImage& scratch,
                    const Transfer& transfer) {
  DiscFilter filter(frame.size, radius, transfer);
  if (frame.model == ColourModel::kYuv) {
    read_rgb(frame, scratch);
    for (int channel = 0; channel < 3; ++channel) {
      filter.blur<1>({scratch.row(channel, 0), static_cast<ptrdiff_t>(3 * scratch.pitch())});
    }
    write_rgb(scratch, frame);
    return;
  }
  for (int channel = 0; channel < frame.component_count(); ++channel) {
    const auto [plane, offset, step] = frame.components[channel];
    const Frame::Plane samples{frame.row(plane, 0) + offset, frame.planes[plane].stride};
    if (step == 1) filter.blur<1>(samples);
    if (step == 3) filter.blur<3>(samples);
    if (step == 4) filter.blur<4>(samples);
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(defocus_kernel);

void defocus(const Frame& frame, const Defocus& lens, RgbImage& scratch, const Transfer& transfer) {
  if (lens.neutral()) return;
  HWY_DYNAMIC_DISPATCH(defocus_kernel)(frame, lens.radius, scratch, transfer);
}

}  // namespace dsv
#endif
