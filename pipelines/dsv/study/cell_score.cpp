#include "study/cell_score.h"

#include "dsv/labels/mot.h"

namespace dsv {
namespace {

// The sample frame's boxes at the threshold, as shares of the frame.
Json sample_boxes(const Sequence& sequence, Boxes detections, const MatchRules& rules,
                  double threshold) {
  std::erase_if(detections, [&](const Box& box) { return !(box.score >= threshold); });
  const FrameMatcher frame(sequence.truth.at(sequence.sample_frame), std::move(detections), rules);
  const auto [outcomes, found] = frame.match(kMinOverlap);
  Json sample{{"hits", Json::array()}, {"false", Json::array()}, {"misses", Json::array()}};
  const auto add = [&](const char* key, const Box& box) {
    const Box share = rescale({box}, sequence.truth_size, {1, 1}).front();
    const auto brief = [](double value) { return std::round(value * 1e4) / 1e4; };
    sample[key].push_back(
        {brief(share.x), brief(share.y), brief(share.width), brief(share.height)});
  };
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i] != Outcome::kIgnored)
      add(outcomes[i] == Outcome::kHit ? "hits" : "false", frame.detections()[i]);
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (!found[i] && !frame.truth()[i].ignore) add("misses", frame.truth()[i]);
  }
  return sample;
}

}  // namespace

CellScore score_cell(const CellContext& context, const Condition& condition, const Method& method,
                     std::optional<float> threshold) {
  const auto& [plan, store, failures] = context;
  const Sequence& sequence = *condition.sequence;
  CellScore cell;
  Json& record = cell.record;
  if (condition.axis != nullptr) record = {{"level", condition.level}, {"chain", condition.chain}};
  record["status"] = "ok";
  for (const char* key : {"accuracy", "accuracy_low", "accuracy_high", "log_average_miss_rate",
                          "ap50", "ap", "threshold", "recall", "fppi", "psnr"}) {
    record[key] = nullptr;
  }
  const std::string measures_key = plan.measures_key(condition);
  if (const auto measured = store.get(measures_key, Store::kPicture)) {
    record.update(measured->at("measures"));
    record["picture"] = measures_key;
  }
  record["launch"] = plan.cell_line(condition, method).shell_command();

  const std::string key = plan.cell_key(condition, method);
  const std::optional<Json> stored = store.get(key, Store::kBoxes);
  const auto failure = failures.find(failures.contains(key) ? key : measures_key);
  if (!stored || failure != failures.end()) {
    record["status"] = "failed";
    record["error"] =
        failure != failures.end() ? failure->second : "its boxes are missing from the store";
    return cell;
  }
  record["boxes"] = key;

  BoxesByFrame found = read_mot(store.attachment(key, Store::kBoxes), MotContent::kResults).frames;
  const auto boxes_on = [&](int frame) {
    return rescale(found[frame], sequence.probe.size, sequence.truth_size);
  };
  DetectionScore score(plan.options.rules);
  for (const int frame : sequence.scored)
    score.add(frame, sequence.truth.at(frame), boxes_on(frame));

  Json summary = score.summary(threshold);
  for (const char* shared : {"people", "metric"}) summary.erase(shared);
  // Without the reference there is no threshold to hold the others to.
  if (!threshold && condition.axis != nullptr) {
    for (const char* unknown : {"threshold", "recall", "fppi"}) summary.erase(unknown);
  }
  record.update(summary);
  if (!std::isnan(number(record, "threshold"))) {
    record["sample"] = sample_boxes(sequence, boxes_on(sequence.sample_frame), plan.options.rules,
                                    number(record, "threshold"));
  }

  const MissRateCurve curve = score.curve();
  if (!std::isnan(cell.accuracy())) cell.resampled = curve.resampled_accuracies();
  record["highest_fppi"] = curve.at_threshold(-HUGE_VALF).fppi;
  if (condition.axis == nullptr) {
    cell.curve = curve.points();
    cell.warnings = stored->value("warnings", std::vector<std::string>());
    if (score.unranked()) {
      cell.warnings.emplace_back(
          "all its boxes have one score, so there is no accuracy, only recall and FPPI. A scaler "
          "or "
          "converter after a fragment's detector strips the scores");
    }
    const double smallest = number(*stored, "smallest_height") * sequence.truth_size.height /
                            sequence.probe.size.height;
    for (const auto& warning : {score.people().size_warning(smallest), score.mismatch_warning()}) {
      if (warning) cell.warnings.push_back(*warning);
    }
  }
  return cell;
}

}  // namespace dsv
