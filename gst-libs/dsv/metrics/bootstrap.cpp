#include "dsv/metrics/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace dsv {
namespace {

constexpr int kDraws = 2000;
constexpr int kFewestBlocks = 4;
constexpr size_t kFewestFrames = 8;
constexpr int kShortestBlockSpan = 25;

// Student's 97.5% point, by Cornish and Fisher's series: within 1% from 3 degrees of freedom.
double student_quantile(double degrees) {
  return 1.959964 + (2.372272 + (2.822499 + 2.555850 / degrees) / degrees) / degrees;
}

int count_blocks(size_t frames, int span) {
  if (frames < kFewestFrames) return 1;
  const auto root = static_cast<int>(std::lround(std::sqrt(frames)));
  return std::max(kFewestBlocks, std::min(root, span / kShortestBlockSpan));
}

}  // namespace

BlockBootstrap::BlockBootstrap(size_t frames, int span)
    : frames_(frames), blocks_(count_blocks(frames, span)) {}

std::vector<BlockBootstrap::Draw> BlockBootstrap::draws() const {
  if (blocks_ < kFewestBlocks) return {};
  std::mt19937 random(blocks_);
  std::vector<Draw> all(kDraws, Draw(blocks_));
  for (Draw& draw : all) {
    // Not a standard distribution: those differ between libraries.
    for (int i = 0; i < blocks_; ++i) ++draw[random() % blocks_];
  }
  return all;
}

std::optional<Interval> BlockBootstrap::interval(std::vector<double> values) const {
  const size_t missing = std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty() || 9 * missing > values.size()) return std::nullopt;
  std::ranges::sort(values);
  // With few blocks the 2.5% and 97.5% points cover too seldom, so the tails are cut where a
  // t interval would end.
  const double degrees = blocks_ - 1;
  const double deviations = std::sqrt(blocks_ / degrees) * student_quantile(degrees);
  const double tail = std::erfc(deviations / std::numbers::sqrt2) / 2;
  const auto cut = static_cast<size_t>(tail * static_cast<double>(values.size()));
  return Interval{values[cut], values[values.size() - 1 - cut]};
}

}  // namespace dsv
