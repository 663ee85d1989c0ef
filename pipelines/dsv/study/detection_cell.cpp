#include "study/cell_tasks.h"

namespace dsv {
namespace {

// Enough points to draw: about 40 for each tenfold rise in FPPI.
Json curve_record(const std::vector<MissRateCurve::Point>& points) {
  Json curve = Json::array();
  double next = 0;
  for (const auto& point : points) {
    if (point.fppi < next && &point != &points.back()) continue;
    curve.push_back({point.fppi, 1 - point.recall});
    next = point.fppi * 1.06;
  }
  return curve;
}

void add_doubts(const StoredCell& stored, const DetectionScore& score, CellScore& cell) {
  if (score.unranked()) {
    cell.warnings.emplace_back(
        "all its boxes have one score, so there is no accuracy, only recall and FPPI. A scaler or "
        "converter after a fragment's detector strips the scores");
  }
  const Sequence& sequence = *stored.condition.sequence;
  const double smallest = number(stored.record, "smallest_height") * sequence.truth_size.height /
                          sequence.probe.size.height;
  for (const auto& warning : {score.people().size_warning(smallest), score.mismatch_warning()}) {
    if (warning) cell.warnings.push_back(*warning);
  }
}

}  // namespace

// Recall is taken at the user's threshold, or else at the one with 0.1 FPPI on the reference.
void score_detections(const StoredCell& stored, CellScore& cell) {
  DetectionScore score(stored.options.rules);
  for (const int frame : stored.condition.frames->scored)
    score.add(frame, stored.truth().at(frame), stored.boxes_on(frame));

  std::optional<float> threshold = stored.options.threshold;
  if (stored.reference != nullptr && !stored.reference->record.at("threshold").is_null())
    threshold = number(stored.reference->record, "threshold");
  Json summary = score.summary(threshold);
  // Without the reference there is no threshold to hold the others to.
  if (!threshold && stored.reference != nullptr) {
    for (const char* unknown : {"threshold", "recall", "fppi"}) summary.erase(unknown);
  }
  cell.record.update(summary);
  if (const double shown = number(cell.record, "threshold"); !std::isnan(shown))
    cell.record["sample"] = Sample::of(stored, shown).record(stored);

  const MissRateCurve curve = score.curve();
  if (!std::isnan(cell.accuracy())) cell.resampled = curve.resampled_accuracies();
  cell.record["highest_fppi"] = curve.at_threshold(-HUGE_VALF).fppi;
  if (stored.reference != nullptr) return;
  cell.overall["miss_rate_curve"] = curve_record(curve.points());
  add_doubts(stored, score, cell);
}

}  // namespace dsv
