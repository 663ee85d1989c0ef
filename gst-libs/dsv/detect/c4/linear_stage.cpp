// Windows are two pixels apart, so the map of weights is needed only as sums over 2x2 pixels:
// quads. One load fetches a code's weights in all eight rows of blocks. The eight lanes belong to
// quads one cell apart, so a running sum moves on by a lane with each cell that it descends, and
// is complete when it reaches lane 0.

#include "dsv/detect/c4/linear_stage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/c4/linear_stage.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace {

using c4::kBlocks;
using c4::kStride;

constexpr Size kBoxQuads{c4::kInterior.width / kStride, c4::kInterior.height / kStride};
constexpr int kCellQuads = c4::kCell.height / kStride;
constexpr int kQuadPitch = c4::kMaxStripColumns + 32;

HWY_INLINE void add_quad_row(const uint8_t* codes, ptrdiff_t pitch, const int16_t* table, int quads,
                             int16_t* running, int16_t* complete) {
  constexpr hn::FixedTag<int16_t, kBlocks.height> kRows;
  for (int quad = 0; quad < quads; ++quad, codes += kStride, running += kBlocks.height) {
    auto sum = hn::ShiftRightLanes<1>(kRows, hn::Load(kRows, running));
    HWY_UNROLL(3)
    for (ptrdiff_t column = 0; column < kBlocks.width; ++column) {
      const uint8_t* const at = codes + column * c4::kCell.width;
      const auto weights = [&](size_t code) HWY_ATTR {
        return hn::Load(kRows, table + (column * c4::kCodes + code) * kBlocks.height);
      };
      sum += (weights(at[0]) + weights(at[1])) + (weights(at[pitch]) + weights(at[pitch + 1]));
    }
    hn::Store(sum, kRows, running);
    complete[quad] = hn::GetLane(sum);
  }
}

std::vector<c4::Window> linear_kernel(const c4::CensusLevel& level, c4::Strip strip,
                                      const int16_t* table, const trained::Filter& filter,
                                      float threshold) {
  constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
  constexpr hn::Rebind<int16_t, decltype(kFloats)> kShorts;
  constexpr int kDelay = (kBlocks.height - 1) * kCellQuads;
  HWY_ALIGN int16_t running[kCellQuads][kQuadPitch * kBlocks.height] = {};
  HWY_ALIGN int16_t complete[kBoxQuads.height + 1][kQuadPitch] = {};
  HWY_ALIGN int32_t column_sums[kQuadPitch] = {};

  const int left = c4::kBorder + kStride * strip.first_column;
  const int quads = strip.columns + kBoxQuads.width - 1;
  const int rows = c4::window_grid(level.size).height;
  std::vector<c4::Window> found;
  for (int y = 0; y < kDelay + kBoxQuads.height - 1 + rows; ++y) {
    int16_t* const entering = complete[y % std::size(complete)];
    const int16_t* const leaving = complete[(y + 1) % std::size(complete)];
    add_quad_row(level.row(c4::kBorder + 1 + kStride * y) + left + 1, level.pitch, table, quads,
                 running[y % kCellQuads], entering);
    for (int x = 0; x < quads; x += kFloatLanes) {
      const auto change = hn::PromoteTo(kInts, hn::Load(kShorts, entering + x)) -
                          hn::PromoteTo(kInts, hn::Load(kShorts, leaving + x));
      hn::Store(hn::Load(kInts, column_sums + x) + change, kInts, column_sums + x);
    }
    const int row = y + 1 - kDelay - kBoxQuads.height;
    if (row < 0) continue;
    for (int x = 0; x < strip.columns; x += kFloatLanes) {
      auto sum = hn::Load(kInts, column_sums + x);
      HWY_UNROLL(7)
      for (int i = 1; i < kBoxQuads.width; ++i) sum += hn::LoadU(kInts, column_sums + x + i);
      const Floats score = hn::ConvertTo(kFloats, sum) * floats(filter.scale) + floats(filter.bias);
      if (hn::AllFalse(kFloats, score > floats(threshold))) continue;
      HWY_ALIGN float scores[kFloatLanes];
      hn::Store(score, kFloats, scores);
      for (int i = 0; i < std::min(kFloatLanes, strip.columns - x); ++i) {
        if (scores[i] > threshold) {
          found.push_back({left + kStride * (x + i), c4::kBorder + kStride * row, scores[i]});
        }
      }
    }
  }
  return found;
}

}  // namespace
}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(linear_kernel);

namespace c4 {

constexpr float kPassMark = -0.8F;  // The author's.
constexpr size_t kWindowsPerCandidate = 32;
constexpr size_t kCandidatesAlwaysAllowed = 256;

std::vector<Strip> strips_of(const std::vector<CensusLevel>& levels) {
  std::vector<Strip> strips;
  for (size_t level = 0; level < levels.size(); ++level) {
    const int columns = window_grid(levels[level].size).width;
    const int count = (columns + kMaxStripColumns - 1) / kMaxStripColumns;
    for (int i = 0; i < count; ++i) {
      const int first = columns * i / count;
      strips.push_back({level, first, columns * (i + 1) / count - first});
    }
  }
  return strips;
}

LinearStage::LinearStage(const trained::Filter& filter) : filter_(filter), table_(kFeatures) {
  int16_t* entry = table_.data();
  for (int column = 0; column < kBlocks.width; ++column) {
    for (int code = 0; code < kCodes; ++code) {
      for (int row = kBlocks.height - 1; row >= 0; --row) {
        *entry++ = filter.weights[(row * kBlocks.width + column) * kCodes + code];
      }
    }
  }
}

std::vector<Window> LinearStage::scan(const CensusLevel& level, Strip strip,
                                      float threshold) const {
  return HWY_DYNAMIC_DISPATCH(linear_kernel)(level, strip, table_.data(), filter_, threshold);
}

std::vector<Window> LinearStage::candidates(const CensusLevel& level, Strip strip) const {
  std::vector<Window> windows = scan(level, strip, kPassMark);
  const size_t all = static_cast<size_t>(strip.columns) * window_grid(level.size).height;
  const size_t limit = std::max(kCandidatesAlwaysAllowed, all / kWindowsPerCandidate);
  if (windows.size() > limit) {
    std::ranges::nth_element(windows, windows.begin() + static_cast<ptrdiff_t>(limit), {},
                             [](const Window& w) { return std::tuple(-w.score, w.x, w.y); });
    windows.resize(limit);
  }
  return windows;
}

}  // namespace c4
}  // namespace dsv
#endif
