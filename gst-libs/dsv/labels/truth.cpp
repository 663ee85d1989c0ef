#include "dsv/labels/truth.h"

namespace dsv {
namespace {

// How the boxes lie against the right and bottom edges of a frame.
struct Reach {
  size_t boxes = 0;
  size_t beyond = 0;
  double right = 0;
  double bottom = 0;

  Reach(const BoxesByFrame& frames, Size size) {
    for (const auto& [frame, frame_boxes] : frames) {
      for (const Box& box : frame_boxes) {
        ++boxes;
        beyond += double{box.x} >= size.width || double{box.y} >= size.height ? 1 : 0;
        right = std::max(right, box.right());
        bottom = std::max(bottom, box.bottom());
      }
    }
  }
};

// In the folder img beside the labels, where OTB keeps them.
int count_images(const fs::path& labels) {
  std::error_code no_folder;
  int images = 0;
  for (const auto& entry : fs::directory_iterator(labels.parent_path() / "img", no_folder)) {
    const std::string name = lower_case(entry.path().filename().string());
    images += !name.starts_with('.') && (name.ends_with(".jpg") || name.ends_with(".png")) ? 1 : 0;
  }
  return images;
}

}  // namespace

MotFile Truth::read(const NumberTable& table) {
  if (!holds_trajectory(table)) return read_mot(table, MotContent::kTruth);
  Trajectory target = read_trajectory(table);
  lines_ = target.lines;
  const int absent = lines_ - static_cast<int>(target.frames.size());
  return {std::move(target.frames), absent};
}

Truth::Truth(const fs::path& path, int frame_offset) : path_(path) {
  MotFile file = read(NumberTable(path));
  if (file.frames.empty()) throw Error("{} has no labels", path.string());
  info_ = sequence_info_for_labels(path);

  const int first_row = file.frames.begin()->first;
  const int last_row = file.frames.rbegin()->first;
  if (first_row == 0 && frame_offset == 0) {
    throw Error(
        "{} labels frames 0 to {}, but video frames count from 1 to {}; set frame-offset "
        "to 1",
        path.string(), last_row, last_row + 1);
  }

  first_frame_ = std::min(first_row, 1) + frame_offset;
  last_frame_ = std::max(last_row + frame_offset, first_frame_ + info_.frames - 1);
  absent_rows_ = file.absent_rows;
  for (auto& [frame, boxes] : file.frames) {
    if (frame + frame_offset >= 1) frames_[frame + frame_offset] = std::move(boxes);
  }
  if (frames_.empty()) {
    throw Error("frame-offset {} moves all labels of {} before frame 1", frame_offset,
                path.string());
  }

  if (single_target()) {
    last_frame_ = lines_ + frame_offset;
    return;
  }
  grid_ = find_grid(frames_);
  // A stated length says that all frames were looked at. Without one, frames that have no rows
  // are more likely unlabelled than empty, once there are many of them.
  constexpr int kLongestEmptyStart = 25;
  if (info_.frames > 0) {
    grid_ = grid_.value_or(FrameGrid{});
  } else if (first_row > kLongestEmptyStart) {
    first_frame_ = first_row + frame_offset;
  }
}

const Boxes& Truth::at(int frame) const {
  static const Boxes kNobody;
  const auto found = frames_.find(frame);
  return found != frames_.end() ? found->second : kNobody;
}

void Truth::require_reaches(int frame) const {
  if (frame <= last_frame_ || (frame < last_frame_ + step() && !labels(frame))) return;
  if (single_target()) {
    throw Error(
        "{0} has {1} lines, one a frame, which end at frame {2}, but the video reaches frame {3}. "
        "If the lines are for its last frames, set frame-offset to {4}; if for its first, keep to "
        "those (--frames {2}, or dsvselect frames={2})",
        path_.string(), lines_, last_frame_, frame, frame - lines_);
  }
  throw Error(
      "the labels in {0} end at frame {1}, but the video reaches frame {2}. Keep to the "
      "labelled part (--frames {1}, or dsvselect frames={1}); or, if the later frames show "
      "nobody, give the length as seqLength in a seqinfo.ini beside the labels",
      path_.string(), last_frame_, frame);
}

Size Truth::resolve_size(Size video, Size declared) const {
  if (declared.empty() && !info_.size.empty() && info_.size != video) {
    throw Error(
        "the labels refer to {0} frames, says {1}, but the video is {2}; if it is a scaled "
        "copy, set truth-size to {0}",
        info_.size.text(), info_.path.string(), video.text());
  }
  const Size size = declared.empty() ? video : declared;
  // Labellers follow people a little way out of the picture, but not for long.
  constexpr size_t kMostBeyondPercent = 2;
  const Reach reach(frames_, size);
  if (size != info_.size && 100 * reach.beyond > kMostBeyondPercent * reach.boxes) {
    throw Error(
        "{} of the {} boxes in {} lie outside a {} frame, reaching x {:.0f} and y {:.0f}; "
        "set truth-size to the size of the frames that were labelled",
        reach.beyond, reach.boxes, path_.string(), size.text(), reach.right, reach.bottom);
  }
  return size;
}

std::string Truth::unlabelled_warning(int frames) const {
  if (single_target())
    return fmt::format("{} frames are not scored, since the labels have no box for them", frames);
  const std::string covered = !grid_       ? "only scattered frames"
                              : step() > 1 ? fmt::format("one frame in {}", step())
                                           : fmt::format("those from {} on", first_frame_);
  return fmt::format("{} frames are not scored, since the labels cover {}", frames, covered);
}

std::vector<std::string> Truth::warnings(Size video, Size declared) const {
  std::vector<std::string> doubts;
  if (single_target()) {
    // A run that ends early never gets to the frame where require_reaches() would tell.
    const int images = video.empty() || first_frame_ != 1 ? 0 : count_images(path_);
    if (images > lines_) {
      doubts.push_back(fmt::format(
          "the labels have {} lines and the folder img beside them {} images; line 1 is taken for "
          "the first frame. If the lines are for the last images, set frame-offset to {}",
          lines_, images, images - lines_));
    }
  } else if (absent_rows_ > 0) {
    doubts.push_back(
        fmt::format("{} rows of the labels have no box and are left out", absent_rows_));
  }
  const int first_row = frames_.begin()->first;
  if (info_.frames == 0 && grid_ && first_row >= std::max(first_frame_, 1) + step()) {
    doubts.push_back(fmt::format(
        "the labels begin at frame {}; the frames before it count as empty", first_row));
  }
  // One target may well keep to one corner.
  if (single_target() || video.empty()) return doubts;
  const Reach reach(frames_, video);
  if (declared.empty() && info_.size.empty() && reach.boxes >= 100 &&
      reach.right < 0.72 * video.width && reach.bottom < 0.72 * video.height) {
    doubts.push_back(
        fmt::format("all labels lie in the top left {:.0f}x{:.0f} of the {} frame; if "
                    "they were made on a smaller copy, set truth-size",
                    reach.right, reach.bottom, video.text()));
  }
  return doubts;
}

}  // namespace dsv
