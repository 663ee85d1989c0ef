#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "common/marker.h"
#include "dsv/track/tracker.h"

namespace dsv {

// A target to follow from this frame on.
struct Start {
  enum class From { kProperty, kLabels, kDetection };

  Box box;  // In source pixels, with the target's id.
  From from;
  bool has_labelled_id = false;
  int last_frame = kMaxFrameNumber;
};

// Says which targets start on each frame, as dsvtrack's `box` and `target` ask.
class TargetChoice {
 public:
  // Throws for a text that means nothing.
  TargetChoice(std::string_view box, std::string_view target);

  // Throws if the stream cannot have what was asked for. Detections that are not `usable` are
  // passed over.
  std::vector<Start> starts_on(const MarkedFrame& frame,
                               const std::function<bool(const Box&)>& usable);

  // For a stream that has gone back to this frame. False if nothing could start there, and the
  // target has to be followed on.
  bool rewind(int frame_number);

  // Why nothing has started, and the remedy; empty if something has.
  std::string shortfall() const;
  // Whether anything that could give a first box has been seen.
  bool has_source() const { return box_ || labels_seen_ || detector_seen_; }

 private:
  std::vector<Start> labelled_starts(const MarkedFrame& frame);
  void read_last_frames(const std::shared_ptr<const BoundTruth>& labels);

  std::optional<Box> box_;
  int box_frame_ = 0;  // That `box_` refers to: the first to come.
  std::optional<int> id_;
  bool all_ = false;

  std::shared_ptr<const BoundTruth> labels_;
  std::map<int, int> last_frames_;  // By id.
  std::set<int> started_;
  bool ever_started_ = false;
  bool labels_seen_ = false;
  bool detector_seen_ = false;
};

std::string box_text(const Box& box);

}  // namespace dsv
