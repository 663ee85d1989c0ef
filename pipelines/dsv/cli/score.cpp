#include "cli/commands.h"
#include "dsv/labels/detection_file.h"

namespace dsv {

int score_command(const ScoreRequest& request) {
  const ScoringOptions& options = request.scoring;
  if (!options.truth_size.empty()) {
    throw Error(
        "--truth-size needs a video to compare with; give the detections in the labels' pixels");
  }
  const Truth truth(request.truth, options.frame_offset);
  DetectionFile found = read_detections(request.detections, truth,
                                        {options.range, options.every, request.detections_offset});
  DetectionScore score(options.rules);
  for (auto& [frame, boxes] : found.frames) score.add(frame, truth.at(frame), std::move(boxes));
  if (score.people().boxes() == 0) {
    throw Error("{} has no person to find on the {} frames scored{}", request.truth, score.frames(),
                options.every.value_or(1) > 1 ? "; try without --every" : "");
  }
  if (score.unranked() && !options.threshold) {
    throw Error(
        "all detections in {} have one score, so they cannot be ranked and have no miss-rate "
        "curve. Put the detector's scores in column 7; or add --threshold {} for recall and FPPI "
        "alone",
        request.detections, score.curve().threshold_for(HUGE_VAL));
  }

  Json result{{"format", 1},
              {"frames", score.frames()},
              {"skipped", found.skipped},
              {"dropped", 0},
              {"complete", true}};
  result.update(score.summary(options.threshold));
  if (!truth.info().labelled_by.empty()) result["labelled_by"] = truth.info().labelled_by;
  std::vector<std::string> warnings = truth.warnings({}, {});
  warnings.insert(warnings.end(), found.warnings.begin(), found.warnings.end());
  if (const auto mismatch = score.mismatch_warning()) warnings.push_back(*mismatch);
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
