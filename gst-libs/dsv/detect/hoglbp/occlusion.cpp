// Mean shift over the points (column, row, sign of the score), each weighted by its score's size.
// Every step ends on the nearest block and sign, so that one table holds the steps of all paths.

#include "dsv/detect/hoglbp/occlusion.h"

#include <cmath>

namespace dsv::hoglbp {
namespace {

// A Gaussian with a sigma of 2 blocks, by distance, cut off at 3 sigma.
constexpr std::array kSpatialKernel{1.0F, 0.8825F, 0.6065F, 0.3247F, 0.1353F, 0.0439F, 0.0111F};
constexpr int kReach = kSpatialKernel.size() - 1;
// The same Gaussian at the distance between the signs, which is 2.
constexpr float kOtherSignWeight = kSpatialKernel[2];

constexpr int kColumns = std::tuple_size_v<BlockRow>;
constexpr int kStates = 2 * kBlocks.height * kColumns;
constexpr int state(bool positive, int y, int x) {
  return ((positive ? kBlocks.height : 0) + y) * kColumns + x;
}

// For each column, its kernel weight in every column.
constexpr auto kAcross = [] {
  std::array<BlockRow, kBlocks.width> weights{};
  for (int from = 0; from < kBlocks.width; ++from) {
    for (int to = 0; to < kBlocks.width; ++to) {
      weights[from][to] = kSpatialKernel[std::max(from - to, to - from)];
    }
  }
  return weights;
}();

BlockRow plus_scaled(BlockRow sum, const BlockRow& row, float factor) {
#pragma GCC unroll 8
  for (int x = 0; x < kColumns; ++x) sum[x] += row[x] * factor;
  return sum;
}

// Under the kernel at each block: the weight of one sign's points, and its moments.
struct Moments {
  BlockMap mass, x, y;
};

Moments moments_of(const BlockMap& scores, float sign) {
  BlockMap row_mass;
  BlockMap row_x;
  for (int y = 0; y < kBlocks.height; ++y) {
    BlockRow mass{};
    BlockRow moment{};
    for (int x = 0; x < kBlocks.width; ++x) {
      const float weight = (std::abs(scores[y][x]) + sign * scores[y][x]) / 2;
      mass = plus_scaled(mass, kAcross[x], weight);
      moment = plus_scaled(moment, kAcross[x], weight * static_cast<float>(x));
    }
    row_mass[y] = mass;
    row_x[y] = moment;
  }
  Moments moments;
  for (int y = 0; y < kBlocks.height; ++y) {
    BlockRow mass{};
    BlockRow across{};
    BlockRow down{};
    for (int from = std::max(0, y - kReach); from < std::min(kBlocks.height, y + kReach + 1);
         ++from) {
      const float weight = kSpatialKernel[std::abs(from - y)];
      mass = plus_scaled(mass, row_mass[from], weight);
      across = plus_scaled(across, row_x[from], weight);
      down = plus_scaled(down, row_mass[from], weight * static_cast<float>(from));
    }
    moments.mass[y] = mass;
    moments.x[y] = across;
    moments.y[y] = down;
  }
  return moments;
}

using StateMap = std::array<uint8_t, kStates>;

// Where each state's path ends.
StateMap modes_of(const BlockMap& scores) {
  const Moments by_sign[] = {moments_of(scores, -1), moments_of(scores, 1)};
  StateMap next{};
  for (const bool positive : {false, true}) {
    const Moments& same = by_sign[positive ? 1 : 0];
    const Moments& other = by_sign[positive ? 0 : 1];
    for (int y = 0; y < kBlocks.height; ++y) {
      const BlockRow mass = plus_scaled(same.mass[y], other.mass[y], kOtherSignWeight);
      const BlockRow across = plus_scaled(same.x[y], other.x[y], kOtherSignWeight);
      const BlockRow down = plus_scaled(same.y[y], other.y[y], kOtherSignWeight);
      for (int x = 0; x < kColumns; ++x) {
        const auto nearest = [&](float moment) {
          return (static_cast<int>(2 * moment / (mass[x] + 1e-20F)) + 1) / 2;
        };
        const bool keeps_sign = 2 * same.mass[y][x] >= mass[x];
        next[state(positive, y, x)] =
            state(positive == keeps_sign, nearest(down[x]), nearest(across[x]));
      }
    }
  }
  // Each round doubles the steps taken, to 32.
  for (int round = 0; round < 5; ++round) {
    const StateMap steps = next;
    for (uint8_t& end : next) end = steps[end];
  }
  return next;
}

}  // namespace

InView part_in_view(const BlockMap& scores) {
  const StateMap modes = modes_of(scores);
  const auto region = [&](int y, int x) { return modes[state(scores[y][x] > 0, y, x)]; };
  std::array<float, kStates> sums{};
  for (int y = 0; y < kBlocks.height; ++y) {
    for (int x = 0; x < kBlocks.width; ++x) sums[region(y, x)] += scores[y][x];
  }
  const auto is_mostly_hidden = [&](const Part& part) {
    int count = 0;
    for (int y = part.first_block; y < part.end_block; ++y) {
      for (int x = 0; x < kBlocks.width; ++x) count += sums[region(y, x)] < 0 ? 1 : 0;
    }
    return 2 * count > (part.end_block - part.first_block) * kBlocks.width;
  };
  const bool upper_hidden = is_mostly_hidden(kUpperBody);
  if (upper_hidden == is_mostly_hidden(kLowerBody)) return InView::kUndivided;
  return upper_hidden ? InView::kLower : InView::kUpper;
}

}  // namespace dsv::hoglbp
