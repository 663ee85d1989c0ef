// A linear filter's response to every window of a level, gathered a row of features at a time.

// Highway includes this once for each target.
#if defined(DSV_DETECT_HOG_WINDOW_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_DETECT_HOG_WINDOW_SUMS_INL_H
#undef DSV_DETECT_HOG_WINDOW_SUMS_INL_H
#else
#define DSV_DETECT_HOG_WINDOW_SUMS_INL_H
#endif

#include "dsv/detect/hog/window_scores.h"
#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

class WindowSums {
 public:
  // `pitch` is that of the features.
  WindowSums(Size level, ptrdiff_t pitch)
      : windows_(hog::window_grid(level)),
        pitch_(pitch),
        sums_(pitch * (windows_.height + 2 * kSpareRows)) {}

  // Adds a level's row of blocks to the windows that have it among their rows kFirst to kEnd - 1.
  template <hog::BlockLayout kLayout, int kFirst = 0, int kEnd = kLayout.blocks.height>
  void add(int block_row, const float* features, const float* weights) {
    constexpr int kRows = (kEnd - kFirst) % 5 == 0 ? 5 : std::min(4, kEnd - kFirst);
    constexpr int kVectors = kFloatLanes == 16 ? 4 : 12 / kRows;
    const int lowest = block_row - kFirst * kLayout.step;
    if (lowest >= 0 && lowest - (kRows - 1) * kLayout.step < windows_.height) {
      add_to_rows<kLayout, kRows, kVectors>(features, weights + kFirst * kLayout.features,
                                            row(lowest),
                                            (windows_.width + kFloatLanes - 1) / kFloatLanes);
    }
    if constexpr (kFirst + kRows < kEnd) {
      add<kLayout, kFirst + kRows, kEnd>(block_row, features, weights);
    }
  }

  float* row(int y) const { return sums_.data() + (y + kSpareRows) * pitch_; }

  // The windows whose sum and `bias` come to `threshold` or more, row by row.
  std::vector<hog::Window> reaching(float threshold, float bias) const {
    std::vector<hog::Window> found;
    for (int y = 0; y < windows_.height; ++y) {
      for (int x = 0; x < windows_.width; ++x) {
        const float score = row(y)[x] + bias;
        if (score >= threshold) found.push_back({x * hog::kCell, y * hog::kCell, score});
      }
    }
    return found;
  }

 private:
  // Above and below, these take what falls on windows that do not exist.
  static constexpr int kSpareRows = 8;

  // Takes as many vectors at a time as the registers hold, and fewer for the rest of the row.
  template <hog::BlockLayout kLayout, int kRows, int kVectors>
  void add_to_rows(const float* features, const float* weights, float* lowest, int vectors) const {
    static_assert((kRows - 1) * kLayout.step <= kSpareRows);
    constexpr int kStep = kVectors * kFloatLanes;
    for (; vectors >= kVectors; vectors -= kVectors, features += kStep, lowest += kStep) {
      add_to_tile<kLayout, kRows, kVectors>(features, pitch_, weights, lowest);
    }
    if constexpr (kVectors > 1) {
      add_to_rows<kLayout, kRows, kVectors - 1>(features, weights, lowest, vectors);
    }
  }

  // The weights of the lowest row of windows come first.
  template <hog::BlockLayout kLayout, int kRows, int kVectors>
  static HWY_INLINE void add_to_tile(const float* features, ptrdiff_t pitch, const float* weights,
                                     float* lowest) {
    Floats sums[kRows * kVectors];
    const auto place = [&](ptrdiff_t i) {
      return lowest - i / kVectors * kLayout.step * pitch + i % kVectors * kFloatLanes;
    };
    HWY_UNROLL(20)
    for (int i = 0; i < kRows * kVectors; ++i) sums[i] = hn::Load(kFloats, place(i));
    for (int feature = 0; feature < kLayout.features; ++feature, features += pitch, ++weights) {
      for (int column = 0; column < kLayout.blocks.width; ++column) {
        Floats values[kVectors];
        HWY_UNROLL(4)
        for (ptrdiff_t v = 0; v < kVectors; ++v) {
          values[v] = hn::LoadU(kFloats, features + column * kLayout.step + v * kFloatLanes);
        }
        HWY_UNROLL(20)
        for (int i = 0; i < kRows * kVectors; ++i) {
          const float weight = weights[kLayout.index(column, i / kVectors)];
          sums[i] = hn::MulAdd(values[i % kVectors], floats(weight), sums[i]);
        }
      }
    }
    HWY_UNROLL(20)
    for (int i = 0; i < kRows * kVectors; ++i) hn::Store(sums[i], kFloats, place(i));
  }

  Size windows_;
  ptrdiff_t pitch_;
  AlignedArray<float> sums_;
};

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
