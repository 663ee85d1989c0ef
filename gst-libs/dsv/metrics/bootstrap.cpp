#include "dsv/metrics/bootstrap.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace dsv {
namespace {

constexpr int kDraws = 1000;
constexpr int kFewestBlocks = 4;
constexpr size_t kFewestFrames = 8;
constexpr int kShortestBlockSpan = 75;  // Source frames: a few seconds.

// Student's 97.5% point, by Cornish and Fisher's series: within 1% from 3 degrees of freedom.
double student_quantile(double degrees) {
  return 1.959964 + (2.372272 + (2.822499 + 2.555850 / degrees) / degrees) / degrees;
}

// Returns whether enough are left.
bool drop_missing(std::vector<double>& values) {
  const size_t missing = std::erase_if(values, [](double value) { return std::isnan(value); });
  return !values.empty() && 9 * missing <= values.size();
}

int count_blocks(size_t frames, int span) {
  if (frames < kFewestFrames) return 1;
  const auto root = static_cast<int>(std::lround(std::sqrt(frames)));
  return std::max(kFewestBlocks, std::min(root, span / kShortestBlockSpan));
}

}  // namespace

BlockBootstrap::BlockBootstrap(size_t frames, int span)
    : frames_(frames), blocks_(count_blocks(frames, span)) {}

BlockBootstrap BlockBootstrap::of_units(size_t units) {
  BlockBootstrap bootstrap(units, 0);
  bootstrap.blocks_ = static_cast<int>(units);
  return bootstrap;
}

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

std::optional<Interval> BlockBootstrap::interval(double estimate, std::vector<double> values,
                                                 Interval possible) const {
  if (!drop_missing(values)) return std::nullopt;
  double squares = 0;
  for (const double value : values) squares += (value - estimate) * (value - estimate);
  const double degrees = blocks_ - 1;
  const double error = std::sqrt(squares / static_cast<double>(values.size()) * blocks_ / degrees);
  const double reach = student_quantile(degrees) * error;
  return Interval{std::max(estimate - reach, possible.low),
                  std::min(estimate + reach, possible.high)};
}

std::optional<Interval> BlockBootstrap::spread(std::vector<double> values) {
  if (!drop_missing(values)) return std::nullopt;
  std::ranges::sort(values);
  const size_t tail = values.size() / 40;
  return Interval{values[tail], values[values.size() - 1 - tail]};
}

}  // namespace dsv
