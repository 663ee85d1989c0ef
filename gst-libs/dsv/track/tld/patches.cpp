#include "dsv/track/tld/patches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/track/tld/patches.cpp"
#include <hwy/foreach_target.h>

#include "dsv/track/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::tld::HWY_NAMESPACE {
using namespace dsv::HWY_NAMESPACE;

// From 0, which is also that of no patches, to 1.
float best_similarity(const Patch& patch, std::span<const Patch> others) {
  const hn::ScalableTag<int16_t> shorts;
  const hn::ScalableTag<int32_t> ints;
  constexpr int kPerfect = Patch::kLength * Patch::kLength;
  auto best = hn::Set(ints, -kPerfect);
  for (const Patch& other : others) {
    auto sum = hn::Zero(ints);
    HWY_UNROLL(16)
    for (size_t i = 0; i < Patch::kSide * Patch::kSide; i += hn::MaxLanes(shorts))
      sum += pair_products(hn::Load(shorts, &patch.values[i]), hn::Load(shorts, &other.values[i]));
    best = hn::Max(best, hn::SumOfLanes(ints, sum));
  }
  return std::min(1.0F,
                  (static_cast<float>(hn::GetLane(best)) / static_cast<float>(kPerfect) + 1) / 2);
}

}  // namespace dsv::tld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::tld {
namespace {

constexpr int kParts = 8;  // Of a pixel.
using Edges = std::array<uint32_t, Patch::kSide + 1>;

// In parts of a pixel. Cells past the frame become slivers along its edge.
Edges cell_edges(double start, double length, int frame_side) {
  Edges edges{};
  int least = 0;
  for (int i = 0; i <= Patch::kSide; ++i) {
    const auto edge = static_cast<int>((start + length * i / Patch::kSide) * kParts);
    least = std::clamp(edge, least, frame_side * kParts - (Patch::kSide - i));
    edges[i] = least++;
  }
  return edges;
}

}  // namespace

HWY_EXPORT(best_similarity);

Patch::Patch(const IntegralView& integral, const Box& box) {
  const Edges columns = cell_edges(box.x, box.width, integral.size().width);
  const Edges rows = cell_edges(box.y, box.height, integral.size().height);
  // Between corners the integral is bilinear. Its wrapping cancels, as ever.
  std::array<std::array<uint32_t, kSide + 1>, kSide + 1> corners{};
  for (int row = 0; row <= kSide; ++row) {
    const uint32_t* const upper = integral.row(rows[row] / kParts);
    const uint32_t* const lower = integral.row(rows[row] / kParts + 1);
    const auto blend = [](uint32_t a, uint32_t b, uint32_t edge) {
      return a * kParts + (b - a) * (edge % kParts);
    };
    for (int column = 0; column <= kSide; ++column) {
      const uint32_t edge = columns[column];
      const uint32_t x = edge / kParts;
      corners[row][column] = blend(blend(upper[x], upper[x + 1], edge),
                                   blend(lower[x], lower[x + 1], edge), rows[row]);
    }
  }

  // In 16ths of a level.
  constexpr int kFine = 16;
  constexpr int kCount = kSide * kSide;
  int64_t sum = 0;
  int64_t squares = 0;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const uint32_t inside =
          corners[y + 1][x + 1] - corners[y + 1][x] - corners[y][x + 1] + corners[y][x];
      const uint32_t area = (rows[y + 1] - rows[y]) * (columns[x + 1] - columns[x]);
      const auto level = static_cast<int16_t>(static_cast<double>(inside) * kFine / area);
      values[y * kSide + x] = level;
      sum += level;
      squares += level * level;
    }
  }
  const double energy = static_cast<double>(kCount * squares - sum * sum) / kCount;
  variance = energy / (kCount * kFine * kFine);
  const double mean = static_cast<double>(sum) / kCount;
  const double gain = energy > 0 ? kLength / std::sqrt(energy) : 0;
  for (int16_t& value : std::span(values).first(kCount))
    value = static_cast<int16_t>((value - mean) * gain);
}

PatchModel::Verdict PatchModel::judge(const Patch& patch) const {
  const auto similarity = HWY_DYNAMIC_DISPATCH(best_similarity);
  const size_t half = (positives_.size() + 1) / 2;
  const float early = similarity(patch, std::span(positives_).first(half));
  const float late = similarity(patch, std::span(positives_).subspan(half));
  const float negative = similarity(patch, negatives_);
  const auto confidence = [&](float positive) {
    return negative < 1 ? (1 - negative) / ((1 - negative) + (1 - positive)) : 0;
  };
  return {confidence(std::max(early, late)), confidence(early), negative};
}

void PatchModel::learn_positive(const Patch& patch, float threshold, Random& random) {
  if (judge(patch).confidence > threshold) return;
  if (positives_.size() == kMostPatches)
    positives_.erase(positives_.end() - 1 - static_cast<int>(random.below(kMostPatches / 2)));
  positives_.push_back(patch);
}

void PatchModel::learn_negative(const Patch& patch, Random& random) {
  if (judge(patch).confidence <= 0.5F) return;
  if (negatives_.size() == kMostPatches) {
    negatives_[random.below(kMostPatches)] = patch;
  } else {
    negatives_.push_back(patch);
  }
}

}  // namespace dsv::tld
#endif
