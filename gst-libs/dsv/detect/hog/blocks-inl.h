// HOG's normalised block histograms, as cv::HOGDescriptor defines them, a row of blocks at a time.
//
// Nothing is scattered. A pixel's vote for a bin is a triangle in its orientation t, which is the
// second difference of the ramps max(t, k). The ramps are pooled as plain images, with weights
// that separate into a vertical and a horizontal part, and differenced only once they are small.

// Highway includes this once for each target.
#if defined(DSV_DETECT_HOG_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_DETECT_HOG_BLOCKS_INL_H
#undef DSV_DETECT_HOG_BLOCKS_INL_H
#else
#define DSV_DETECT_HOG_BLOCKS_INL_H
#endif

#include "dsv/detect/gradient-inl.h"
#include "dsv/detect/hog/window_scores.h"
#include "dsv/image/bilinear-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

using hog::kBins;
using hog::kBlockFeatures;
using hog::kCell;

constexpr int kRamps = kBins + 1;

// Along one axis, what each of a block's 16 pixels gives to its near and far cell: a Gaussian
// window times linear interpolation. Pixels 0 to 3 give nothing to the far cell, 12 to 15 nothing
// to the near one.
struct PoolingWeights {
  float near[2 * kCell]{};
  float far[2 * kCell]{};

  constexpr PoolingWeights() {
    constexpr double kGaussianBase = 0.9692332344763441;  // exp(-1 / (2 sigma^2)), with sigma 4.
    const auto triangle = [](double x) { return std::max(0.0, 1 - std::max(x, -x)); };
    for (int i = 0; i < 2 * kCell; ++i) {
      double window = 1;
      for (int power = 0; power < (i - kCell) * (i - kCell); ++power) window *= kGaussianBase;
      const double cell = (i + 0.5) / kCell - 0.5;
      near[i] = static_cast<float>(window * triangle(cell));
      far[i] = static_cast<float>(window * triangle(cell - 1));
    }
  }
};
constexpr PoolingWeights kPooling;

struct CellPair {
  Floats near, far;
};

// One run of 8 pixels is the first half of one block and the second half of the block before.
HWY_INLINE void pool(const Floats (&pixels)[kCell], CellPair& first_half, CellPair& second_half) {
  first_half = {pixels[0] * floats(kPooling.near[0]), pixels[4] * floats(kPooling.far[4])};
  HWY_UNROLL(8)
  for (int i = 0; i < kCell; ++i) {
    const Floats pixel = pixels[i];
    if (i > 0) first_half.near = hn::MulAdd(pixel, floats(kPooling.near[i]), first_half.near);
    if (i > 4) first_half.far = hn::MulAdd(pixel, floats(kPooling.far[i]), first_half.far);
    if (i < 4) {
      second_half.near = hn::MulAdd(pixel, floats(kPooling.near[kCell + i]), second_half.near);
    }
    second_half.far = hn::MulAdd(pixel, floats(kPooling.far[kCell + i]), second_half.far);
  }
}

// The unsigned orientation in [0, 9], in bins, with bin centres at whole numbers.
HWY_INLINE Floats orientation(Floats dx, Floats dy) {
  const Floats bin = floats(4) - turn_from_vertical<kBins>(dx, dy);
  return hn::IfThenElse(bin < floats(0), bin + floats(kBins), bin);
}

struct IgnorePixels {
  HWY_INLINE void operator()(int /*x*/, int /*y*/, const Floats (&/*rgb*/)[3]) const {}
};

// `see_pixels` is shown each vector of the level as it is resampled, for features of other kinds.
template <class SeePixels = IgnorePixels>
class BlockRows {
 public:
  BlockRows(const RgbImage& image, Size level, int kept_rows = 1, SeePixels see_pixels = {})
      : sampler_(image, level),
        see_pixels_(see_pixels),
        kept_rows_(kept_rows),
        level_(level),
        cells_(level.width / kCell),
        pixel_pitch_(odd_lines(level.width + 2 * kFloatLanes)),
        pitch_(odd_lines(cells_ + 2 * kFloatLanes)),
        pixels_(pixel_pitch_ * 3 * kPixelRows + kFloatLanes),
        upper_halves_(size_t{2} * kRamps * round_up(level.width, kFloatLanes)),
        halves_(pitch_ * 2 * kBlockFeatures),
        features_(pitch_ * kBlockFeatures * kept_rows) {
    add_cell_row();
  }

  // The next row of blocks: one padded array for each feature, pitch() apart.
  const float* next() {
    add_cell_row();
    float* const features = row(cell_rows_ - 2);
    normalise(features);
    return features;
  }
  // One of the last `kept_rows` that next() gave.
  float* row(int y) const { return features_.data() + pitch_ * kBlockFeatures * (y % kept_rows_); }
  int count() const { return level_.height / kCell - 1; }
  ptrdiff_t pitch() const { return pitch_; }

 private:
  static constexpr int kPixelRows = kCell + 2;
  // By cell row, ramp and vector: enough pixels across for one vector of cells.
  using PooledRamps = Floats[2][kRamps][kCell];

  // An odd number of cache lines keeps rows from competing for one cache set.
  static ptrdiff_t odd_lines(int count) { return round_up(count, 16) | 16; }

  float* pixel_row(int y) const {
    const int mirrored = y >= level_.height ? level_.height - 2 : std::abs(y);
    return pixels_.data() + kFloatLanes + pixel_pitch_ * 3 * (mirrored % kPixelRows);
  }

  struct StoreRoots {
    float* row;
    ptrdiff_t pitch;
    SeePixels see_pixels;
    int y;
    Floats rgb[3];

    HWY_INLINE void operator()(int channel, int x, Floats values) {
      hn::Store(hn::Sqrt(values), kFloats, row + channel * pitch + x);
      rgb[channel] = values;
      if (channel == 2) see_pixels(x, y, rgb);
    }
  };

  void sample_through(int last_row) {
    for (; sampled_rows_ <= std::min(last_row, level_.height - 1); ++sampled_rows_) {
      float* row = pixel_row(sampled_rows_);
      sampler_.sample_row(sampled_rows_, StoreRoots{row, pixel_pitch_, see_pixels_, sampled_rows_});
      for (int channel = 0; channel < 3; ++channel, row += pixel_pitch_) {
        row[-1] = row[1];
        row[level_.width] = row[level_.width - 2];
      }
    }
  }

  void add_cell_row() {
    const int top = kCell * cell_rows_++;
    sample_through(top + kCell);
    const float* rows[kPixelRows];
    for (int i = 0; i < kPixelRows; ++i) rows[i] = pixel_row(top - 1 + i);

    PooledRamps pooled;
    for (int cell = 0; cell < cells_; cell += kFloatLanes) {
      for (int vector = 0; vector < kCell; ++vector) {
        const int x = cell * kCell + vector * kFloatLanes;
        if (x < cells_ * kCell) {
          pool_down(rows, x, vector, pooled);
          continue;
        }
        for (auto& cell_row : pooled) {
          for (auto& ramp : cell_row) ramp[vector] = floats(0);
        }
      }
      pool_across(pooled, cell);
    }
  }

  HWY_INLINE void pool_down(const float* const* rows, int x, int vector, PooledRamps& pooled) {
    Floats dx[kCell];
    Floats dy[kCell];
    Floats magnitude[kCell];
    Floats moment[kCell];
    for (int y = 0; y < kCell; ++y) {
      // Ties go to blue, then green, as in OpenCV.
      const ptrdiff_t blue = 2 * pixel_pitch_ + x;
      const Gradient gradient =
          strongest_gradient(rows[y] + blue, rows[y + 1] + blue, rows[y + 2] + blue, -pixel_pitch_);
      dx[y] = gradient.dx;
      dy[y] = gradient.dy;
      magnitude[y] = hn::Sqrt(gradient.energy);
    }
    HWY_UNROLL(8)
    for (int y = 0; y < kCell; ++y) moment[y] = orientation(dx[y], dy[y]) * magnitude[y];

    float* saved = upper_halves_.data() + ptrdiff_t{2} * kRamps * x;
    HWY_UNROLL(10)
    for (int ramp = 0; ramp < kRamps; ++ramp, saved += ptrdiff_t{2} * kFloatLanes) {
      Floats votes[kCell];
      HWY_UNROLL(8)
      for (int y = 0; y < kCell; ++y) {
        const Floats knot = magnitude[y] * floats(static_cast<float>(ramp));
        votes[y] = ramp == 0 ? moment[y] : ramp == kBins ? knot : hn::Max(moment[y], knot);
      }
      CellPair begun;
      CellPair finished{hn::Load(kFloats, saved), hn::Load(kFloats, saved + kFloatLanes)};
      pool(votes, begun, finished);
      hn::Store(begun.near, kFloats, saved);
      hn::Store(begun.far, kFloats, saved + kFloatLanes);
      pooled[0][ramp][vector] = finished.near;
      pooled[1][ramp][vector] = finished.far;
    }
  }

  // Leaves in halves_ what each column of cells gives as a block's left half, then as its right.
  HWY_INLINE void pool_across(const PooledRamps& pooled, int cell) {
    for (int cell_y = 0; cell_y < 2; ++cell_y) {
      const auto& ramps = pooled[cell_y];
      for (int bin = 0; bin < kBins; ++bin) {
        Floats votes[kCell];
        HWY_UNROLL(8)
        for (int i = 0; i < kCell; ++i) {
          // Bin 0 collects from both ends of the range.
          votes[i] = bin > 0 ? hn::NegMulAdd(ramps[bin][i], floats(2),
                                             ramps[bin - 1][i] + ramps[bin + 1][i])
                             : hn::NegMulAdd(ramps[9][i], floats(8.0F / 9),
                                             ramps[1][i] - ramps[0][i] + ramps[8][i]);
        }
        deal(votes);
        CellPair left;
        CellPair right{floats(0), floats(0)};
        pool(votes, left, right);
        float* const near = halves_.data() + (cell_y * kBins + bin) * pitch_ + cell;
        float* const far = near + pitch_ * 2 * kBins;
        hn::Store(left.near, kFloats, near);
        hn::Store(left.far, kFloats, far);
        hn::Store(right.near, kFloats, near + kBlockFeatures * pitch_);
        hn::Store(right.far, kFloats, far + kBlockFeatures * pitch_);
      }
    }
  }

  // L2-Hys, with OpenCV's constants.
  void normalise(float* blocks) {
    const ptrdiff_t pitch = pitch_;
    for (int x = 0; x < cells_ - 1; x += kFloatLanes) {
      const float* const left = halves_.data() + x;
      const float* const right = left + kBlockFeatures * pitch + 1;
      float* const features = blocks + x;
      Floats block[kBlockFeatures];
      for (int i = 0; i < kBlockFeatures; ++i) {
        block[i] = hn::Load(kFloats, left + i * pitch) + hn::LoadU(kFloats, right + i * pitch);
      }
      const Floats first_scale = floats(1) / (length(block) + floats(0.1F * kBlockFeatures));
      for (Floats& value : block) value = hn::Min(value * first_scale, floats(0.2F));
      const Floats second_scale = floats(1) / (length(block) + floats(1e-3F));
      for (int i = 0; i < kBlockFeatures; ++i) {
        hn::Store(block[i] * second_scale, kFloats, features + i * pitch);
      }
    }
  }

  static HWY_INLINE Floats length(const Floats (&block)[kBlockFeatures]) {
    Floats sums[4] = {floats(0), floats(0), floats(0), floats(0)};
    HWY_UNROLL(36)
    for (int i = 0; i < kBlockFeatures; ++i)
      sums[i % 4] = hn::MulAdd(block[i], block[i], sums[i % 4]);
    return hn::Sqrt((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }

  BilinearSampler sampler_;
  SeePixels see_pixels_;
  int kept_rows_;
  Size level_;
  int cells_;
  ptrdiff_t pixel_pitch_;
  ptrdiff_t pitch_;
  AlignedArray<float> pixels_;  // A ring of rows, after square-root gamma.
  AlignedArray<float> upper_halves_;
  AlignedArray<float> halves_;
  AlignedArray<float> features_;
  int sampled_rows_ = 0;
  int cell_rows_ = 0;
};

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
