#include "dsv/detect/hoglbp/windows.h"

#include "dsv/detect/hoglbp/occlusion.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/hoglbp/windows.cpp"
#include <hwy/foreach_target.h>

#include "dsv/detect/hog/blocks-inl.h"
#include "dsv/detect/hog/window_sums-inl.h"
#include "dsv/detect/hoglbp/patterns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace {

using hoglbp::kBlocks;
using hoglbp::kPatternLayout;

// Both kinds of feature from one pass over a level.
class FeatureRows {
 public:
  FeatureRows(const RgbImage& image, Size level, int kept_rows = 1)
      : pattern_rows_(level), blocks_(image, level, kept_rows, pattern_rows_.grey()) {}

  // Moves to the first or next row of blocks, if there is one.
  bool advance() {
    if (++row_ == blocks_.count()) return false;
    blocks_.next();
    patterns_ = pattern_rows_.next(pitch());
    return true;
  }
  int row() const { return row_; }
  ptrdiff_t pitch() const { return blocks_.pitch(); }

  template <hoglbp::Part kPart>
  void add_to(WindowSums& sums, const hoglbp::Svm& svm) const {
    const float* const weights = svm.weights.data();
    sums.add<hog::kLayout, kPart.first_block, kPart.end_block>(row_, blocks_.row(row_), weights);
    sums.add<kPatternLayout, kPart.first_pattern, kPart.end_pattern>(
        row_, patterns_, weights + hog::kLayout.length());
  }

  void copy_to(hoglbp::Descriptor& descriptor, const hog::Window& window) const {
    const auto copy = [&](const hog::BlockLayout& layout, const float* features, float* to) {
      const int depth = row_ - window.y / kCell;
      if (depth < 0 || depth >= kBlocks.height || depth % layout.step != 0) return;
      for (int x = 0; x < layout.blocks.width; ++x) {
        for (int i = 0; i < layout.features; ++i) {
          to[layout.index(x, depth / layout.step) + i] =
              features[i * pitch() + window.x / kCell + x * layout.step];
        }
      }
    };
    copy(hog::kLayout, blocks_.row(row_), descriptor.data());
    copy(kPatternLayout, patterns_, descriptor.data() + hog::kLayout.length());
  }

  // Of the window at `column` that ends with this row. All its rows have to be kept.
  hoglbp::BlockMap block_scores(const hoglbp::Model& model, int column) const {
    constexpr hn::CappedTag<float, kBlocks.width + 1> kRow;
    hoglbp::BlockMap scores;
    for (int y = 0; y < kBlocks.height; ++y) {
      const float* const features = blocks_.row(row_ + 1 - kBlocks.height + y) + column;
      for (size_t x = 0; x < kBlocks.width; x += hn::Lanes(kRow)) {
        auto sum = hn::LoadU(kRow, &model.block_biases[y][x]);
        for (int i = 0; i < kBlockFeatures; ++i) {
          sum = hn::MulAdd(hn::LoadU(kRow, features + i * pitch() + x),
                           hn::LoadU(kRow, &model.block_weights[i][y][x]), sum);
        }
        hn::StoreU(sum, kRow, &scores[y][x]);
      }
    }
    return scores;
  }

 private:
  PatternRows pattern_rows_;
  BlockRows<PatternRows::Grey> blocks_;
  const float* patterns_ = nullptr;
  int row_ = -1;
};

std::vector<hog::Window> model_kernel(const RgbImage& image, Size level, const hoglbp::Model& model,
                                      float threshold) {
  FeatureRows features(image, level, kBlocks.height);
  WindowSums whole(level, features.pitch());
  WindowSums upper(level, features.pitch());
  WindowSums lower(level, features.pitch());
  std::vector<hog::Window> found;
  while (features.advance()) {
    features.add_to<hoglbp::kWholeBody>(whole, model.whole);
    features.add_to<hoglbp::kUpperBody>(upper, model.upper);
    features.add_to<hoglbp::kLowerBody>(lower, model.lower);
    const int y = features.row() + 1 - kBlocks.height;
    if (y < 0) continue;
    for (int x = 0, columns = hog::window_grid(level).width; x < columns; ++x) {
      float score = whole.row(y)[x] + model.whole.bias;
      if (hoglbp::is_ambiguous(score)) {
        const float by_upper = hoglbp::blend(score, upper.row(y)[x] + model.upper.bias);
        const float by_lower = hoglbp::blend(score, lower.row(y)[x] + model.lower.bias);
        // Few windows could reach the threshold, whatever their segmentation.
        if (std::max({score, by_upper, by_lower}) < threshold) continue;
        const hoglbp::InView in_view = hoglbp::part_in_view(features.block_scores(model, x));
        if (in_view == hoglbp::InView::kUpper) score = by_upper;
        if (in_view == hoglbp::InView::kLower) score = by_lower;
      }
      if (score >= threshold) found.push_back({x * kCell, y * kCell, score});
    }
  }
  return found;
}

std::vector<hog::Window> svm_kernel(const RgbImage& image, Size level, const hoglbp::Svm& svm,
                                    float threshold) {
  FeatureRows features(image, level);
  WindowSums sums(level, features.pitch());
  while (features.advance()) features.add_to<hoglbp::kWholeBody>(sums, svm);
  return sums.reaching(threshold, svm.bias);
}

std::vector<hoglbp::Descriptor> describe_kernel(const RgbImage& image, Size level,
                                                std::span<const hog::Window> windows) {
  std::vector<hoglbp::Descriptor> descriptors(windows.size());
  for (FeatureRows features(image, level); features.advance();) {
    for (size_t i = 0; i < windows.size(); ++i) features.copy_to(descriptors[i], windows[i]);
  }
  return descriptors;
}

}  // namespace
}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(model_kernel);
HWY_EXPORT(svm_kernel);
HWY_EXPORT(describe_kernel);

std::vector<hog::Window> hoglbp::score_windows(const RgbImage& image, Size level,
                                               const Model& model, float threshold) {
  return HWY_DYNAMIC_DISPATCH(model_kernel)(image, level, model, threshold);
}

std::vector<hog::Window> hoglbp::score_windows(const RgbImage& image, Size level, const Svm& svm,
                                               float threshold) {
  return HWY_DYNAMIC_DISPATCH(svm_kernel)(image, level, svm, threshold);
}

std::vector<hoglbp::Descriptor> hoglbp::describe(const RgbImage& image, Size level,
                                                 std::span<const hog::Window> windows) {
  return HWY_DYNAMIC_DISPATCH(describe_kernel)(image, level, windows);
}

}  // namespace dsv
#endif
