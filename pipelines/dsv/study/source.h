#pragma once

#include "dsv/labels/frame_selection.h"
#include "dsv/labels/sequence_info.h"
#include "study/launch.h"

namespace dsv {

// A video file, a folder of numbered images, or the folder of a MOT, OTB or TLD sequence.
class Source {
 public:
  explicit Source(const std::string& argument);

  const std::string& name() const { return name_; }
  const fs::path& path() const { return path_; }
  const std::vector<fs::path>& files() const { return files_; }
  const fs::path& file_of(int frame) const { return files_.at(is_video() ? 0 : frame - 1); }
  // A folder's own labels; else empty.
  const fs::path& labels() const { return labels_; }
  bool is_video() const { return pattern_.empty(); }
  // 0 unless a seqinfo.ini gives it for images.
  double frame_rate() const { return frame_rate_; }

  // Of the first image's name; 0 for a video.
  int first_index() const { return first_index_; }

  // Makes decode() rotate the picture as the video's tag asks.
  void turn_upright() { upright_ = true; }

  // Decodes just the selected frames where the format allows, and stops after them.
  // The dsvselect is called "select".
  Launch decode(const FrameSelection& selection) const;

  // Of the files that hold frames 1 to `last_frame`.
  std::string checksum(int last_frame) const;
  // Throws if a file's size or time has changed since this object was made.
  void require_unchanged() const;

 private:
  void find_images(const fs::path& folder);
  std::string fingerprint() const;

  std::string name_;
  fs::path path_;
  fs::path labels_;
  std::vector<fs::path> files_;
  std::string pattern_;
  int first_index_ = 0;
  bool jpeg_ = false;
  bool upright_ = false;
  double frame_rate_ = 0;
  std::string fingerprint_;
};

}  // namespace dsv
