#include "cli/commands.h"
#include "dsv/labels/detection_file.h"
#include "dsv/metrics/multi_target_score.h"
#include "dsv/metrics/single_target_score.h"

namespace dsv {
namespace {

struct Scored {
  int frames;
  Json summary;
  std::optional<std::string> mismatch;
};

Scored score_detections(const ScoreRequest& request, const Truth& truth, DetectionFile& found) {
  const ScoringOptions& options = request.scoring;
  DetectionScore score(options.rules);
  for (auto& [frame, boxes] : found.frames) score.add(frame, truth.at(frame), std::move(boxes));
  if (score.unranked() && !options.threshold) {
    throw Error(
        "all detections in {} have one score, so they cannot be ranked and have no miss-rate "
        "curve. Put the detector's scores in column 7; or add --threshold {} for recall and FPPI "
        "alone",
        request.detections, score.curve().threshold_for(HUGE_VAL));
  }
  return {score.frames(), score.summary(options.threshold), score.mismatch_warning()};
}

Scored score_tracks(const ScoreRequest& request, const Truth& truth, DetectionFile& found) {
  MultiTargetScore score(request.scoring.rules, distractors_of(truth));
  for (auto& [frame, boxes] : found.frames) score.add(frame, truth.at(frame), std::move(boxes));
  const Json summary = score.summary();
  return {score.frames(), summary, MultiTargetScore::mismatch_warning(summary)};
}

// Among several people, a trajectory is that of the one on whom it begins.
int person_followed(const ScoreRequest& request, const Truth& truth, const DetectionFile& found) {
  if (truth.single_target()) return kTargetId;
  for (const auto& [frame, boxes] : found.frames) {
    if (boxes.empty()) continue;
    if (const auto person = person_under(boxes.front(), truth.at(frame))) return *person;
    break;
  }
  throw Error("{} begins on none of the people in {}", request.trajectory, request.truth);
}

Scored score_trajectory(const ScoreRequest& request, const Truth& truth, DetectionFile& found) {
  const int person = person_followed(request, truth, found);
  SingleTargetScore score(request.scoring.rules);
  bool begun = truth.single_target();
  for (auto& [frame, boxes] : found.frames) {
    if (score.frames() == 0 && found.first_box < frame) score.began_earlier(person);
    begun = begun || !boxes.empty();
    if (!begun) continue;
    Boxes followed = truth.at(frame);
    std::erase_if(followed, [&](const Box& box) { return box.id != person; });
    for (Box& box : boxes) box.id = person;
    score.add(frame, followed, boxes);
  }
  for (const int frame : found.unlabelled) score.add(frame, {}, {});
  return {score.frames(), score.summary()};
}

}  // namespace

int score_command(const ScoreRequest& request) {
  const ScoringOptions& options = request.scoring;
  if (!options.truth_size.empty()) {
    throw Error(
        "--truth-size needs a video to compare with; give the results in the labels' pixels");
  }
  if (options.threshold && request.detections.empty())
    throw Error("--threshold is for detections; all of a tracker's boxes count");
  const Truth truth(request.truth, options.frame_offset);
  const DetectionFileOptions reading{options.range, options.every, request.detections_offset};
  DetectionFile found;
  const Scored scored = [&] {
    if (!request.tracks.empty())
      return score_tracks(request, truth, found = read_track_file(request.tracks, truth, reading));
    if (!request.trajectory.empty()) {
      found = read_trajectory_file(request.trajectory, truth, reading);
      return score_trajectory(request, truth, found);
    }
    found = read_detections(request.detections, truth, reading);
    return score_detections(request, truth, found);
  }();
  if (scored.summary.at("people") == 0) {
    throw Error("{} has no person to find on the {} frames scored{}", request.truth, scored.frames,
                options.every.value_or(1) > 1 ? "; try without --every" : "");
  }

  Json result{{"format", 1},
              {"frames", scored.frames},
              {"skipped", found.skipped + std::ssize(found.frames) - scored.frames},
              {"dropped", 0},
              {"complete", true}};
  result.update(scored.summary);
  if (!truth.info().labelled_by.empty()) result["labelled_by"] = truth.info().labelled_by;
  std::vector<std::string> warnings = truth.warnings({}, {});
  warnings.insert(warnings.end(), found.warnings.begin(), found.warnings.end());
  if (scored.mismatch) warnings.push_back(*scored.mismatch);
  for (const std::string& warning : warnings) fmt::print(stderr, "dsv: warning: {}\n", warning);

  if (request.json) {
    add_warnings(result, warnings);
    fmt::print("{}\n", result.dump(2));
    return EXIT_SUCCESS;
  }
  for (const char* constant : {"format", "dropped", "complete"}) result.erase(constant);
  for (const auto& [key, value] : result.items()) {
    const std::string shown = value.is_number_float() ? fmt::format("{:.6f}", number(value))
                              : value.is_string()     ? value.get<std::string>()
                                                      : value.dump();
    fmt::print("{:<23}{}\n", key, shown);
  }
  return EXIT_SUCCESS;
}

}  // namespace dsv
