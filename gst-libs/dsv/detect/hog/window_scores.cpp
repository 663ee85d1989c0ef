#include "dsv/detect/hog/window_scores.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/hog/window_scores.cpp"
#include <hwy/foreach_target.h>

#include "dsv/detect/hog/blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

using hog::kWindowBlocks;

// A row of blocks belongs to 15 rows of windows. They are served five at a time.
constexpr int kRowsAtOnce = 5;
constexpr ptrdiff_t kWeightsPerColumn = ptrdiff_t{kWindowBlocks.height} * kBlockFeatures;

// Adds one row of blocks to `kVectors` vectors of windows in each of five rows. `scores` is the
// lowest of these rows, whose weights come first.
template <int kVectors>
HWY_INLINE void add_to_windows(const float* features, ptrdiff_t pitch, const float* weights,
                               float* scores) {
  Floats sums[kRowsAtOnce * kVectors];
  const auto place = [&](ptrdiff_t i) {
    return scores - i / kVectors * pitch + i % kVectors * kFloatLanes;
  };
  HWY_UNROLL(20)
  for (int i = 0; i < kRowsAtOnce * kVectors; ++i) sums[i] = hn::Load(kFloats, place(i));
  for (int feature = 0; feature < kBlockFeatures; ++feature, features += pitch, ++weights) {
    for (int column = 0; column < kWindowBlocks.width; ++column) {
      Floats values[kVectors];
      HWY_UNROLL(4)
      for (ptrdiff_t v = 0; v < kVectors; ++v) {
        values[v] = hn::LoadU(kFloats, features + column + v * kFloatLanes);
      }
      HWY_UNROLL(20)
      for (ptrdiff_t i = 0; i < ptrdiff_t{kRowsAtOnce} * kVectors; ++i) {
        const float weight = weights[column * kWeightsPerColumn + i / kVectors * kBlockFeatures];
        sums[i] = hn::MulAdd(values[i % kVectors], floats(weight), sums[i]);
      }
    }
  }
  HWY_UNROLL(20)
  for (int i = 0; i < kRowsAtOnce * kVectors; ++i) hn::Store(sums[i], kFloats, place(i));
}

// Takes as many vectors at a time as the registers hold, and fewer for the rest of the row.
template <int kVectors = (kFloatLanes == 16 ? 4 : 2)>
void add_to_window_rows(const float* features, ptrdiff_t pitch, const float* weights, float* scores,
                        int vectors) {
  constexpr int kStep = kVectors * kFloatLanes;
  for (; vectors >= kVectors; vectors -= kVectors, features += kStep, scores += kStep) {
    add_to_windows<kVectors>(features, pitch, weights, scores);
  }
  if constexpr (kVectors > 1) {
    add_to_window_rows<kVectors - 1>(features, pitch, weights, scores, vectors);
  }
}

std::vector<hog::Window> score_kernel(const RgbImage& image, Size level, float threshold) {
  const int columns = (level.width - hog::kWindow.width) / kCell + 1;
  const int rows = (level.height - hog::kWindow.height) / kCell + 1;
  BlockRows blocks(image, level);
  const ptrdiff_t pitch = blocks.pitch();
  // Spare rows above and below take what falls on windows that do not exist.
  const AlignedArray<float> storage(pitch * (rows + 2 * kRowsAtOnce));
  float* const scores = storage.data() + kRowsAtOnce * pitch;

  for (int block_row = 0; block_row < rows + kWindowBlocks.height - 1; ++block_row) {
    const float* const features = blocks.next();
    for (ptrdiff_t depth = 0; depth < kWindowBlocks.height; depth += kRowsAtOnce) {
      const ptrdiff_t lowest_row = block_row - depth;
      if (lowest_row < 0 || lowest_row - kRowsAtOnce + 1 >= rows) continue;
      add_to_window_rows(features, pitch, &hog::kPeopleWeights[depth * kBlockFeatures],
                         scores + lowest_row * pitch, (columns + kFloatLanes - 1) / kFloatLanes);
    }
  }

  std::vector<hog::Window> windows;
  const float bias = hog::kPeopleWeights.back();
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const float score = scores[row * pitch + column] + bias;
      if (score >= threshold) windows.push_back({column * kCell, row * kCell, score});
    }
  }
  return windows;
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(score_kernel);

std::vector<hog::Window> hog::score_windows(const RgbImage& image, Size level, float threshold) {
  return HWY_DYNAMIC_DISPATCH(score_kernel)(image, level, threshold);
}

}  // namespace dsv
#endif
