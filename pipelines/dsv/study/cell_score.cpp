#include "dsv/labels/mot.h"
#include "study/cell_tasks.h"

namespace dsv {
namespace {

struct Scorer {
  void (*score)(const StoredCell&, CellScore&);
  std::vector<const char*> headline;  // Figures that the method's record repeats.
  std::vector<const char*> others;
};

Scorer scorer_for(Task task) {
  if (task == Task::kDetection)
    return {
        score_detections, {"ap50", "ap", "threshold", "recall", "fppi"}, {"log_average_miss_rate"}};
  if (task == Task::kManyTargets) return {score_tracks, {"hota", "mota", "motp", "idf1"}};
  return {score_tracks,
          {"success_auc", "success_25", "precision_20", "precision_auc", "mean_iou",
           "mean_center_error"}};
}

}  // namespace

Sample Sample::of(const StoredCell& stored, double threshold) {
  const int number = stored.condition.frames->sample_frame;
  Boxes shown = stored.boxes_on(number);
  std::erase_if(shown, [&](const Box& box) { return !(box.score >= threshold); });
  const FrameMatcher frame(stored.truth().at(number), std::move(shown), stored.options.rules);
  const auto [outcomes, found] = frame.match(kMinOverlap);
  Sample sample;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i] != Outcome::kIgnored)
      (outcomes[i] == Outcome::kHit ? sample.hits : sample.false_positives)
          .push_back(frame.detections()[i]);
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (!found[i] && !frame.truth()[i].ignore) sample.misses.push_back(frame.truth()[i]);
  }
  return sample;
}

Json Sample::record(const StoredCell& stored) const {
  const auto shares = [&](const Boxes& boxes) {
    const auto brief = [](double value) { return std::round(value * 1e4) / 1e4; };
    Json list = Json::array();
    for (const Box& box : rescale(boxes, stored.condition.sequence->truth_size, {1, 1}))
      list.push_back({brief(box.x), brief(box.y), brief(box.width), brief(box.height)});
    return list;
  };
  return {{"hits", shares(hits)}, {"false", shares(false_positives)}, {"misses", shares(misses)}};
}

CellScore score_cell(const CellContext& context, const Condition& condition, const Method& method,
                     const CellScore* reference) {
  const auto& [plan, store, failures] = context;
  const Scorer scorer = scorer_for(method.task);
  CellScore cell;
  Json& record = cell.record;
  if (condition.axis != nullptr) record = {{"level", condition.level}, {"chain", condition.chain}};
  record["status"] = "ok";
  for (const auto& keys : {std::vector{"accuracy", "accuracy_low", "accuracy_high"}, scorer.others,
                           scorer.headline, std::vector{"psnr"}}) {
    for (const char* key : keys) record[key] = nullptr;
  }
  const std::string measures_key = plan.measures_key(condition);
  if (const auto measured = store.get(measures_key, Store::kPicture)) {
    record.update(measured->at("measures"));
    record["picture"] = measures_key;
  }
  record["launch"] = plan.cell_line(condition, method).shell_command();
  if (method.task == Task::kDetection) cell.overall["miss_rate_curve"] = Json::array();

  const std::string key = plan.cell_key(condition, method);
  const std::optional<Json> entry = store.get(key, Store::kBoxes);
  const auto failure = failures.find(failures.contains(key) ? key : measures_key);
  if (!entry || failure != failures.end()) {
    record["status"] = "failed";
    record["error"] =
        failure != failures.end() ? failure->second : "its boxes are missing from the store";
  } else {
    record["boxes"] = key;
    StoredCell stored{
        method.task,
        condition,
        plan.options,
        *entry,
        read_mot(store.attachment(key, Store::kBoxes),
                 method.task == Task::kDetection ? MotContent::kResults : MotContent::kTracks)
            .frames,
        reference};
    // A tracker that starts from the labels works in their pixels already.
    const Sequence& sequence = *condition.sequence;
    if (method.task != Task::kSingleTarget) {
      for (auto& [frame, boxes] : stored.boxes)
        boxes = rescale(std::move(boxes), sequence.probe.size, sequence.truth_size);
    }
    cell.warnings = entry->value("warnings", std::vector<std::string>());
    scorer.score(stored, cell);
    for (const char* shared : {"people", "metric"}) record.erase(shared);
  }
  for (const char* figure : scorer.headline) cell.overall[figure] = record.at(figure);
  return cell;
}

}  // namespace dsv
