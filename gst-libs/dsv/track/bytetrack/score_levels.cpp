#include "dsv/track/bytetrack/score_levels.h"

#include <algorithm>
#include <array>

namespace dsv {

// The levels are fixed, since one learnt from the stream would find people in an empty street.
// YOLO has those that ByteTrack's authors gave it. For a margin, the two upper levels are where a
// box on TUD-Campus is as often right as wrong, and `faint` is the detector's default threshold.
ScoreLevels score_levels_of(std::string_view detector) {
  struct Entry {
    std::string_view detector;
    ScoreLevels levels;
  };
  static constexpr std::array kEntries{
      Entry{"yolox-nano", {0.1F, 0.6F, 0.7F}},   Entry{"yolo-fastest", {0.1F, 0.6F, 0.7F}},
      Entry{"hog", {-0.5F, 0.3F, 0.3F}},         Entry{"hoglbp", {-1, -0.1F, -0.1F}},
      Entry{"c4", {-5, -0.7F, -0.7F}},           Entry{"acf-inria", {-1, 45, 45}},
      Entry{"acf-caltech", {-1, 13, 13}},        Entry{"latsvm", {-1.4F, -0.6F, -0.6F}},
      Entry{"latsvm-inria", {-1, -0.2F, -0.2F}},
  };
  const auto* const found = std::ranges::find(kEntries, detector, &Entry::detector);
  return found != kEntries.end() ? found->levels : ScoreLevels{};
}

}  // namespace dsv
