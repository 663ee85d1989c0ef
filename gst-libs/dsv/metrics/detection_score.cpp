#include "dsv/metrics/detection_score.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "dsv/metrics/average_precision.h"

namespace dsv {

bool DetectionScore::add(int number, Boxes truth, Boxes detections) {
  if (frames_.contains(number)) return false;
  const FrameMatcher frame(std::move(truth), std::move(detections), rules_);
  frames_[number] = judge(number, frame);
  people_.add_frame();
  for (const Box& box : frame.truth()) {
    if (!box.ignore) people_.add_person(box);
  }
  return true;
}

std::vector<JudgedFrame> DetectionScore::judged() const {
  std::vector<JudgedFrame> frames;
  frames.reserve(frames_.size());
  for (const auto& [number, frame] : frames_) frames.push_back(frame);
  return frames;
}

bool DetectionScore::unranked() const {
  std::optional<float> only_score;
  bool hits = false;
  bool false_positives = false;
  for (const auto& [number, frame] : frames_) {
    for (const auto& [score, outcomes] : frame.detections) {
      if (only_score.value_or(score) != score) return false;
      only_score = score;
      hits = hits || outcomes[0] == Outcome::kHit;
      false_positives = false_positives || outcomes[0] == Outcome::kFalse;
    }
  }
  return hits && false_positives;
}

std::optional<std::string> DetectionScore::mismatch_warning() const {
  // Each frame's best detections, as many as it has people: weak ones match somebody by chance.
  int64_t best = 0;
  int64_t hits = 0;
  for (const auto& [number, frame] : frames_) {
    for (size_t i = 0; i < std::min<size_t>(frame.people, frame.detections.size()); ++i) {
      best += frame.detections[i].outcomes[0] != Outcome::kIgnored ? 1 : 0;
      hits += frame.detections[i].outcomes[0] == Outcome::kHit ? 1 : 0;
    }
  }
  return few_matches_warning(hits, best, "best detections");
}

Json DetectionScore::summary(std::optional<float> threshold) const {
  Json result{{"people", people_.boxes()}};
  if (people_.boxes() == 0) return result;
  const std::vector<JudgedFrame> frames = judged();
  const MissRateCurve miss_rate(frames);
  if (!unranked()) {
    add_accuracy(result, "1 - log_average_miss_rate", miss_rate.accuracy(),
                 miss_rate.accuracy_interval());
    result["log_average_miss_rate"] = miss_rate.log_average();
    const AveragePrecision precision = average_precision(frames);
    result["ap50"] = precision.at_half_overlap;
    result["ap"] = precision.over_all_overlaps;
  } else if (!threshold) {
    threshold = miss_rate.threshold_for(HUGE_VAL);
  }
  const float used = threshold ? *threshold : miss_rate.threshold_for(kDefaultFppi);
  const MissRateCurve::Point point = miss_rate.at_threshold(used);
  result["threshold"] = used;
  result["recall"] = point.recall;
  result["fppi"] = point.fppi;
  return result;
}

void add_accuracy(Json& result, std::string_view metric, double accuracy,
                  const std::optional<Interval>& interval) {
  result["accuracy"] = accuracy;
  if (interval) {
    result["accuracy_low"] = interval->low;
    result["accuracy_high"] = interval->high;
  }
  result["metric"] = metric;
}

std::optional<std::string> few_matches_warning(int64_t hits, int64_t boxes, std::string_view what) {
  if (boxes < 20 || 5 * hits >= boxes) return std::nullopt;
  return fmt::format(
      "only {} of the {} {} match a label. Unless the video is that bad, the labels may be for "
      "another size (truth-size) or other frames (frame-offset)",
      hits, boxes, what);
}

void add_warnings(Json& result, const std::vector<std::string>& warnings) {
  if (!warnings.empty())
    result["warning"] = valid_utf8(fmt::format("{}", fmt::join(warnings, "\n")));
}

}  // namespace dsv
