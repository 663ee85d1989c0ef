#include "dsv/labels/detection_file.h"

#include <numeric>

#include "dsv/labels/mot.h"

namespace dsv {
namespace {

// How messages speak of a file.
struct Results {
  fs::path path;
  const char* maker;
  const char* content;
  const char* offset_option;
};

// A silence at either end is suspect when it is long, and far longer than any in between.
void require_whole_span(const BoxesByFrame& found, const Truth& truth, const Results& from) {
  const int first = found.begin()->first;
  const int last = found.rbegin()->first;
  int before = 0;
  int after = 0;
  int silence = 0;
  int longest_between = 0;
  for (const auto& [frame, people] : truth.frames()) {
    if (std::ranges::all_of(people, &Box::ignore)) continue;
    if (frame < first) {
      ++before;
    } else if (frame > last) {
      ++after;
    } else {
      silence = found.contains(frame) ? 0 : silence + 1;
      longest_between = std::max(longest_between, silence);
    }
  }
  if (std::max(before, after) < std::max(30, 5 * longest_between)) return;
  throw Error(
      "{0} has boxes only from frame {1} to {2}, and the labels run to {3}. If the {4} "
      "saw only that part, add --frames {1}:{2}; if it saw all and found nobody, --frames {3}",
      from.path.string(), first, last, truth.last_frame(), from.maker);
}

void require_every_frame(const FrameGrid& grid, const Truth& truth, const Results& from) {
  const auto unseen = [&](const auto& labelled) { return !grid.contains(labelled.first); };
  if (std::ranges::none_of(truth.frames(), unseen)) return;
  throw Error(
      "{0} has boxes only on one frame in {1}. If the {2} saw only those, add "
      "--every {1}; if it saw all, --every 1",
      from.path.string(), grid.step, from.maker);
}

DetectionFile select_frames(MotFile file, const Results& from, const Truth& truth,
                            const DetectionFileOptions& options) {
  if (file.frames.contains(0) && options.frame_offset == 0) {
    throw Error("{} has frames 0 to {} and the labels 1 to {}; add {} 1", from.path.string(),
                file.frames.rbegin()->first, truth.last_frame(), from.offset_option);
  }
  BoxesByFrame found;
  for (auto& [frame, boxes] : file.frames) found[frame + options.frame_offset] = std::move(boxes);

  DetectionFile result;
  FrameSelection selection = options.range.value_or(FrameSelection{});
  selection.every = options.every.value_or(1);
  // A detector that saw frames 5, 10, 15, ... is scored on those.
  int shift = 0;
  if (found.empty()) {
    result.warnings.push_back(fmt::format("{} has no {}", from.path.string(), from.content));
  } else {
    if (selection.last == FrameSelection::kEndless) truth.require_reaches(found.rbegin()->first);
    result.first_box = found.begin()->first;
    const FrameGrid grid = find_grid(found).value_or(FrameGrid{});
    if (!options.every) require_every_frame(grid, truth, from);
    if (!options.range) require_whole_span(found, truth, from);
    if (grid.step % selection.every == 0) shift = grid.phase - 1;
  }
  if (selection.last == FrameSelection::kEndless) selection.last = truth.last_frame();
  if (selection.last > truth.last_frame()) {
    if (!truth.info().path.empty() || selection.last > kMaxFrameNumber) {
      truth.require_reaches(selection.last);
    }
    result.warnings.push_back(
        fmt::format("the labels end at frame {}; those from there to {} count as empty",
                    truth.last_frame(), selection.last));
  }
  if (file.absent_rows > 0) {
    result.warnings.push_back(fmt::format("{} rows of the {} have no box and are left out",
                                          file.absent_rows, from.content));
  }

  for (int frame = selection.first; frame <= selection.last; ++frame) {
    if ((frame - 1 - shift) % selection.every != 0) {
      ++result.skipped;
    } else if (!truth.labels(frame)) {
      result.unlabelled.push_back(frame);
    } else {
      result.frames[frame] = found.contains(frame) ? std::move(found[frame]) : Boxes{};
    }
  }
  const auto unlabelled = static_cast<int>(result.unlabelled.size());
  result.skipped += unlabelled;
  if (unlabelled > 0) result.warnings.push_back(truth.unlabelled_warning(unlabelled));
  return result;
}

// The frame of each line. Lines have no numbers, so only their count shows which they are for.
std::vector<int> frames_of_lines(int lines, const fs::path& path, const Truth& truth,
                                 const DetectionFileOptions& options) {
  const auto frames_in = [&](const FrameSelection& selection) {
    std::vector<int> frames;
    for (int frame = selection.first; frame <= std::min(selection.last, truth.last_frame());
         ++frame) {
      if (selection.contains(frame)) frames.push_back(frame);
    }
    return frames;
  };
  FrameSelection selection = options.range.value_or(FrameSelection{});
  selection.every = options.every.value_or(1);
  const std::vector<int> selected = frames_in(selection);
  if (options.frame_offset == 0) {
    for (const auto& frames : {selected, frames_in({.every = selection.every})}) {
      if (std::ssize(frames) == lines) return frames;
    }
  }
  const int last = lines + options.frame_offset;
  if (selected.empty() || (last >= selected.back() && last <= truth.last_frame())) {
    std::vector<int> frames(lines);
    std::iota(frames.begin(), frames.end(), 1 + options.frame_offset);
    return frames;
  }
  throw Error(
      "{0} has {1} lines, one a frame, and the labels run to frame {2}. {3}", path.string(), lines,
      truth.last_frame(),
      lines > truth.last_frame()
          ? fmt::format("If the labels are for its last lines, add --frame-offset {}; if for its "
                        "first, delete the others",
                        lines - truth.last_frame())
          : fmt::format("If they are for the first frames, add --frames {}; for the last, "
                        "--results-offset {}; for one in N, --every N",
                        lines, truth.last_frame() - lines));
}

}  // namespace

DetectionFile read_detections(const fs::path& path, const Truth& truth,
                              const DetectionFileOptions& options) {
  return select_frames(read_mot(path, MotContent::kResults),
                       {path, "detector", "detections", "--detections-offset"}, truth, options);
}

DetectionFile read_track_file(const fs::path& path, const Truth& truth,
                              const DetectionFileOptions& options) {
  const NumberTable table(path);
  if (holds_trajectory(table))
    throw Error("{} has one target's boxes, a line a frame; give it as --trajectory",
                path.string());
  return select_frames(read_mot(table, MotContent::kTracks),
                       {path, "tracker", "tracks", "--results-offset"}, truth, options);
}

DetectionFile read_trajectory_file(const fs::path& path, const Truth& truth,
                                   const DetectionFileOptions& options) {
  const int start = options.range ? options.range->first : 1;
  Boxes starts = truth.frames().begin()->second;
  std::ranges::copy(truth.at(start), std::back_inserter(starts));
  Trajectory target = read_trajectory(NumberTable(path), starts);
  const std::vector<int> frames = frames_of_lines(target.lines, path, truth, options);
  MotFile file;
  for (auto& [line, boxes] : target.frames) {
    if (frames[line - 1] >= 1) file.frames[frames[line - 1]] = std::move(boxes);
  }
  const int first_label = truth.frames().begin()->first;
  if (!options.range && truth.single_target() && !file.frames.empty() &&
      file.frames.begin()->first >= first_label + options.every.value_or(1)) {
    throw Error(
        "{0} has its first box on frame {1}, and the labels on {2}. If the tracker began there, "
        "add --frames {1}:; if the frames before count as lost, --frames {3}",
        path.string(), file.frames.begin()->first, first_label, truth.last_frame());
  }
  // A silence at the end is a lost target here: the lines show that the tracker went on.
  FrameSelection range = options.range.value_or(FrameSelection{});
  range.last = std::min(range.last, truth.last_frame());
  return select_frames(std::move(file), {path, "tracker", "boxes", "--results-offset"}, truth,
                       {range, options.every});
}

}  // namespace dsv
