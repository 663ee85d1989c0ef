#pragma once

#include <string>
#include <vector>

#include "dsv/labels/mot.h"
#include "dsv/labels/sequence_info.h"
#include "dsv/labels/trajectory.h"

namespace dsv {

// A sequence's true boxes by source frame, and the checks that they belong to the video at hand.
class Truth {
 public:
  // `frame_offset` is added to the file's frame numbers.
  Truth(const fs::path& path, int frame_offset);

  const fs::path& path() const { return path_; }
  const SequenceInfo& info() const { return info_; }
  const BoxesByFrame& frames() const { return frames_; }
  // Whether the labels are a line a frame, as OTB's and TLD's. The target's id is kTargetId.
  bool single_target() const { return lines_ > 0; }
  int last_frame() const { return last_frame_; }
  int step() const { return grid_ ? grid_->step : 1; }  // N, if only every Nth frame is labelled.

  // False before the labels begin, between the frames of a file that labels only some, and where
  // a single target is absent.
  bool labels(int frame) const {
    return frames_.contains(frame) || (frame >= first_frame_ && grid_ && grid_->contains(frame));
  }
  const Boxes& at(int frame) const;

  // Throws past the last frame: the frames there are not known to be empty. The message is
  // most useful for the video's last frame.
  void require_reaches(int frame) const;

  // The size that the labels refer to: `declared` if set, else the video's. Throws if they
  // cannot refer to that size.
  Size resolve_size(Size video, Size declared) const;

  // Doubts that do not make a score wrong for certain. Both sizes may be empty.
  std::vector<std::string> warnings(Size video, Size declared) const;
  // For so many frames that were examined but that labels() rules out.
  std::string unlabelled_warning(int frames) const;

 private:
  MotFile read(const NumberTable& table);

  fs::path path_;
  SequenceInfo info_;
  BoxesByFrame frames_;
  int first_frame_;
  int last_frame_;
  std::optional<FrameGrid> grid_;  // Unset: only the frames that have rows.
  int absent_rows_;
  int lines_ = 0;  // Of a single target.
};

}  // namespace dsv
