#include <fmt/format.h>

#include "dsv/metrics/track_score.h"
#include "study/cell_tasks.h"

namespace dsv {
namespace {

constexpr double kLeastOverlapShown = 0.25;

// The frames as dsvscore would get them.
TrackScore replay(const StoredCell& stored) {
  const std::vector<int>& examined = stored.condition.frames->examined;
  std::map<int, std::vector<Target>> targets_on;
  for (const Json& span : stored.record.at("targets")) {
    const int first = span.at("first");
    const int last = span.at("last");
    for (auto frame = std::ranges::lower_bound(examined, first);
         frame != examined.end() && *frame <= last; ++frame)
      targets_on[*frame].push_back({span.at("id"), span.at("from_truth"), false});
    targets_on[first].back().starts =
        std::ranges::count(stored.boxes_on(first), span.at("id").get<int>(), &Box::id) > 0;
  }

  const Truth& truth = stored.truth();
  TrackScore score(stored.options.rules);
  for (const int frame : examined) {
    Tracks tracks{stored.boxes_on(frame)};
    if (stored.task == Task::kSingleTarget) tracks.targets = targets_on[frame];
    score.add(frame, truth.labels(frame) ? std::optional(truth.at(frame)) : std::nullopt, tracks,
              &truth);
  }
  return score;
}

Json record_of(const OnePassFigures& figures) {
  return {{"accuracy", figures.success_auc()},
          {"success_auc", figures.success_auc()},
          {"success_25", figures.success_25()},
          {"precision_20", figures.precision_20()},
          {"precision_auc", figures.precision_auc()},
          {"mean_iou", figures.mean_iou},
          {"mean_center_error", or_null(figures.mean_center_error)},
          {"success_curve", figures.success},
          {"precision_curve", figures.precision}};
}

// A box is right only on the person whom it follows.
Sample sample_of_targets(const StoredCell& stored, const TrackScore& score) {
  const int frame = stored.condition.frames->sample_frame;
  const std::vector<int> followed = score.single()->people();
  Sample sample;
  std::ranges::copy_if(stored.truth().at(frame), std::back_inserter(sample.misses),
                       [&](const Box& person) {
                         return !person.ignore && std::ranges::binary_search(followed, person.id);
                       });
  for (const Box& box : stored.boxes_on(frame)) {
    const auto person = std::ranges::find(sample.misses, score.person_of(box.id), &Box::id);
    if (person == sample.misses.end()) continue;
    const bool hit = intersection_over_union(box, *person) > kLeastOverlapShown;
    (hit ? sample.hits : sample.false_positives).push_back(box);
    if (hit) sample.misses.erase(person);
  }
  return sample;
}

}  // namespace

void score_tracks(const StoredCell& stored, CellScore& cell) {
  const TrackScore score = replay(stored);
  cell.record.update(score.summary(cell.warnings));
  if (std::isnan(cell.accuracy())) {
    cell.record.update(
        Json{{"status", "failed"}, {"error", fmt::format("{}", fmt::join(cell.warnings, "; "))}});
    return;
  }
  if (const auto& single = score.single()) {
    cell.units = stored.reference != nullptr ? stored.reference->units : single->people();
    cell.record.update(record_of(single->figures()));
    cell.record["sample"] = sample_of_targets(stored, score).record(stored);
    cell.overall["baseline"] = record_of(single->baseline());
    if (!cell.units.empty())
      cell.resampled =
          single->resampled_accuracies(BlockBootstrap::of_units(cell.units.size()), cell.units);
    return;
  }
  cell.units =
      stored.reference != nullptr ? stored.reference->units : stored.condition.frames->scored;
  cell.record["sample"] = Sample::of(stored, -HUGE_VAL).record(stored);
  if (!cell.units.empty())
    cell.resampled = score.multi()->hota().resampled_accuracies(
        Sampling{.scored = cell.units}.bootstrap(), cell.units);
}

}  // namespace dsv
