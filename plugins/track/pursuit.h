#pragma once

#include "track/target_choice.h"

namespace dsv {

// One target and its tracker, in source pixels.
class Pursuit {
 public:
  explicit Pursuit(const Start& start) : start_(start) {}

  // Why `kind` cannot start on this box; empty if it may.
  static std::string obstacle(const TrackerKind& kind, const Box& box, Size source, Size frame);

  // The first call starts the tracker. If that fails, failure() says why and the target stays lost.
  void advance(const TrackerKind& kind, uint32_t seed, Scene& scene, Size source);

  const Start& start() const { return start_; }
  const std::string& failure() const { return failure_; }
  const std::optional<Box>& box() const { return box_; }
  GstDsvTarget target() const;
  // Whether it was lost or found again on this frame.
  bool has_news() const { return has_news_; }

 private:
  Start start_;
  Size frame_;  // Of the first frame; empty before it.
  std::unique_ptr<Tracker> tracker_;
  std::string failure_;
  std::optional<Box> box_;
  GstDsvTargetState state_ = GST_DSV_TARGET_STARTED;
  bool has_news_ = false;
};

}  // namespace dsv
