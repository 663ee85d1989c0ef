#pragma once

#include <climits>
#include <string>
#include <string_view>

namespace dsv {

// Frames 1, every + 1, 2 * every + 1, ... as far as they lie from `first` to `last`.
struct FrameSelection {
  static constexpr int kEndless = INT_MAX;

  int first = 1;
  int last = kEndless;
  int every = 1;

  bool operator==(const FrameSelection&) const = default;
  bool contains(int frame) const {
    return frame >= first && frame <= last && (frame - 1) % every == 0;
  }

  // `range` is N for the first N frames, A:B with both ends included, A:, or empty for all.
  static FrameSelection parse(std::string_view range, int every);
  std::string range_text() const;
};

}  // namespace dsv
