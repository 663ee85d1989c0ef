#pragma once

#include <array>

#include "dsv/detect/hog/window_scores.h"
#include "dsv/detect/trained/model_file.h"

namespace dsv::hoglbp {

// A uniform pattern with n ones from neighbour i on is bin 8 (n - 1) + i. Neighbours run clockwise
// from the right. Then come no ones, eight ones, and all other patterns.
inline constexpr int kPatternBins = 59;
inline constexpr hog::BlockLayout kPatternLayout{{4, 8}, 2, kPatternBins};

// A descriptor is HOG's, then the patterns'.
inline constexpr size_t kFeatures = hog::kLayout.length() + kPatternLayout.length();
inline constexpr Size kBlocks = hog::kLayout.blocks;

// The rows of each layout that an SVM sees, from the first to one past the last.
struct Part {
  int first_block, end_block;
  int first_pattern, end_pattern;
};
inline constexpr Part kWholeBody{0, 15, 0, 8};
inline constexpr Part kUpperBody{0, 7, 0, 4};
inline constexpr Part kLowerBody{8, 15, 4, 8};

// The SVMs of the whole, upper and lower body, then each HOG block's share of the bias.
inline constexpr std::array<trained::FilterShape, 4> kFilters{
    {{kFeatures}, {kFeatures}, {kFeatures}, {size_t{kBlocks.width} * kBlocks.height}}};
inline constexpr trained::Schema kSchema{"hoglbp", kFilters};

struct Svm {
  explicit Svm(const trained::Filter& filter) : weights(filter.real_weights()), bias(filter.bias) {}

  std::vector<float> weights;
  float bias;
};

// A value for each HOG block of a window. An eighth column of zeros makes a row a vector.
using BlockRow = std::array<float, kBlocks.width + 1>;
using BlockMap = std::array<BlockRow, kBlocks.height>;

struct Model {
  explicit Model(std::span<const trained::Filter> filters);

  Svm whole, upper, lower;
  BlockMap block_biases{};
  std::array<BlockMap, hog::kBlockFeatures> block_weights{};  // The whole body's, rearranged.
};

}  // namespace dsv::hoglbp
