#include "report/parts.h"

namespace dsv {
namespace {

std::string title_of(const Json& sequence, Task task) {
  if (task == Task::kDetection) return text(sequence, "name");
  return fmt::format("{} (tracking {})", text(sequence, "name"),
                     task == Task::kSingleTarget ? "one target" : "many targets");
}

Json records_of(const Json& list, const Json& sequence, Task task) {
  Json kept = Json::array();
  for (const Json* record : records_for(list, sequence)) {
    if (task_of(*record) == task) kept.push_back(*record);
  }
  return kept;
}

}  // namespace

std::vector<Part> parts_of(const Json& results) {
  std::vector<Part> parts;
  for (const Json& sequence : results.at("sequences")) {
    bool is_first = true;
    for (const Task task : kTasks) {
      Part part{task,
                title_of(sequence, task),
                {{"settings", results.at("settings")}, {"axes", results.at("axes")}},
                sequence,
                is_first};
      for (const char* list : {"results", "comparisons"})
        part.results[list] = records_of(results.at(list), sequence, task);
      if (part.results["results"].empty()) continue;
      const Json& result = part.results["results"].front();
      for (const char* key : {"frames", "bootstrap_blocks"}) {
        if (result.contains(key)) part.sequence[key] = result[key];
      }
      if (!std::exchange(is_first, false)) part.sequence["warnings"] = Json::array();
      parts.push_back(std::move(part));
    }
    if (is_first) throw std::out_of_range("a sequence has no results");
  }
  return parts;
}

std::string_view accuracy_meaning(Task task) {
  if (task == Task::kDetection) return "1 minus the log-average miss rate";
  return task == Task::kSingleTarget ? "the area under the success curve" : "HOTA";
}

std::vector<Measure> measures_of(Task task) {
  if (task == Task::kDetection) return {{"ap50", "AP50"}, {"recall", "recall"}, {"fppi", "FPPI"}};
  if (task == Task::kManyTargets) return {{"mota", "MOTA"}, {"motp", "MOTP"}, {"idf1", "IDF1"}};
  return {{"success_25", "success at 0.25"},
          {"precision_20", "precision at 20 px"},
          {"precision_auc", "precision AUC"},
          {"mean_iou", "mean IoU"},
          {"mean_center_error", "centre error (px)"}};
}

}  // namespace dsv
