#include "dsv/labels/detection_file.h"

#include "dsv/labels/mot.h"

namespace dsv {
namespace {

// A silence at either end is suspect when it is long, and far longer than any in between.
void require_whole_span(const BoxesByFrame& found, const Truth& truth, const fs::path& path) {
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
      "{0} has boxes only from frame {1} to {2}, and the labels run to {3}. If the detector "
      "saw only that part, add --frames {1}:{2}; if it saw all and found nobody, --frames {3}",
      path.string(), first, last, truth.last_frame());
}

void require_every_frame(const FrameGrid& grid, const Truth& truth, const fs::path& path) {
  const auto unseen = [&](const auto& labelled) { return !grid.contains(labelled.first); };
  if (std::ranges::none_of(truth.frames(), unseen)) return;
  throw Error(
      "{0} has boxes only on one frame in {1}. If the detector saw only those, add "
      "--every {1}; if it saw all, --every 1",
      path.string(), grid.step);
}

}  // namespace

DetectionFile read_detections(const fs::path& path, const Truth& truth,
                              const DetectionFileOptions& options) {
  MotFile file = read_mot(path, MotContent::kResults);
  if (file.frames.contains(0) && options.frame_offset == 0) {
    throw Error("{} has frames 0 to {} and the labels 1 to {}; add --detections-offset 1",
                path.string(), file.frames.rbegin()->first, truth.last_frame());
  }
  BoxesByFrame found;
  for (auto& [frame, boxes] : file.frames) found[frame + options.frame_offset] = std::move(boxes);

  DetectionFile result;
  FrameSelection selection = options.range.value_or(FrameSelection{});
  selection.every = options.every.value_or(1);
  // A detector that saw frames 5, 10, 15, ... is scored on those.
  int shift = 0;
  if (found.empty()) {
    result.warnings.push_back(fmt::format("{} has no detections", path.string()));
  } else {
    if (selection.last == FrameSelection::kEndless) truth.require_reaches(found.rbegin()->first);
    const FrameGrid grid = find_grid(found).value_or(FrameGrid{});
    if (!options.every) require_every_frame(grid, truth, path);
    if (!options.range) require_whole_span(found, truth, path);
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
    result.warnings.push_back(
        fmt::format("{} rows of the detections have no box and are left out", file.absent_rows));
  }

  int unlabelled = 0;
  for (int frame = selection.first; frame <= selection.last; ++frame) {
    if ((frame - 1 - shift) % selection.every != 0) {
      ++result.skipped;
    } else if (!truth.labels(frame)) {
      ++unlabelled;
    } else {
      result.frames[frame] = found.contains(frame) ? std::move(found[frame]) : Boxes{};
    }
  }
  result.skipped += unlabelled;
  if (unlabelled > 0) result.warnings.push_back(truth.unlabelled_warning(unlabelled));
  return result;
}

}  // namespace dsv
