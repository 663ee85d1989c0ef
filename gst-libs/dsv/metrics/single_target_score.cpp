#include "dsv/metrics/single_target_score.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace dsv {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double centre_distance(const Box& a, const Box& b) {
  return std::hypot(a.x + a.right() - b.x - b.right(), a.y + a.bottom() - b.y - b.bottom()) / 2;
}

// All but the centre error, which not everybody has.
void add_share(OnePassFigures& total, const OnePassFigures& part, size_t parts) {
  const auto add = [&](double sum, double value) {
    return sum + value / static_cast<double>(parts);
  };
  std::ranges::transform(total.success, part.success, total.success.begin(), add);
  std::ranges::transform(total.precision, part.precision, total.precision.begin(), add);
  total.mean_iou = add(total.mean_iou, part.mean_iou);
}

}  // namespace

double OnePassFigures::success_auc() const { return mean_of(success); }
double OnePassFigures::precision_auc() const { return mean_of(precision); }

std::optional<int> person_under(const Box& box, const Boxes& truth) {
  std::optional<int> id;
  double most = 0;
  for (const Box& person : truth) {
    const double overlap = person.ignore ? 0 : intersection_over_union(box, person);
    if (overlap > most) std::tie(most, id) = std::pair(overlap, person.id);
  }
  return id;
}

bool SingleTargetScore::add(int number, const Boxes& truth, const Boxes& tracks) {
  if (!numbers_.insert(number).second) return false;
  const auto shaped = [&](Box box) {
    if (rules_.aspect > 0) set_aspect(box, rules_.aspect);
    return box;
  };
  Boxes by_id = tracks;
  std::ranges::stable_sort(by_id, {}, &Box::id);
  bool has_people = false;
  for (const Box& person : truth) {
    if (person.ignore || rules_.leave_out(person)) continue;
    if (person.id < 0)
      throw Error("a box of the labels in frame {} has no id, which tracking needs", number);
    has_people = true;
    Sighting sighting{number, shaped(person)};
    const auto track = std::ranges::lower_bound(by_id, person.id, {}, &Box::id);
    if (track != by_id.end() && track->id == person.id && track->width > 0 && track->height > 0)
      sighting.found = shaped(*track);
    Sightings& sightings = people_[person.id];
    sightings.insert(std::ranges::upper_bound(sightings, number, {}, &Sighting::frame), sighting);
  }
  frames_with_people_ += has_people ? 1 : 0;
  return true;
}

std::vector<int> SingleTargetScore::people() const {
  std::vector<int> ids;
  ids.reserve(people_.size());
  for (const auto& [id, sightings] : people_) ids.push_back(id);
  return ids;
}

OnePassFigures SingleTargetScore::figures_of(int person, bool never_moves) const {
  const Sightings& sightings = people_.at(person);
  const Sighting& first = sightings.front();
  const bool given_first = first.found && intersection(*first.found, first.truth) > 0 &&
                           !began_earlier_.contains(person);
  OnePassFigures sums;
  double boxes = 0;
  for (const Sighting& sighting : sightings) {
    const bool as_first = never_moves || (given_first && &sighting == &first);
    if (!as_first && !sighting.found) continue;
    const Box& box = as_first ? first.truth : *sighting.found;
    const double overlap = std::min(1.0, intersection_over_union(box, sighting.truth));
    const double distance = centre_distance(box, sighting.truth);
    constexpr double kSteps = OnePassFigures::kOverlapThresholds - 1;
    for (int step = 0; overlap > step / kSteps; ++step) ++sums.success[step];
    for (int pixels = OnePassFigures::kDistanceThresholds - 1; distance <= pixels; --pixels)
      ++sums.precision[pixels];
    sums.mean_iou += overlap;
    sums.mean_center_error += distance;
    ++boxes;
  }
  OnePassFigures figures{.mean_center_error = sums.mean_center_error / boxes};
  add_share(figures, sums, sightings.size());
  return figures;
}

OnePassFigures SingleTargetScore::mean_figures(bool never_moves) const {
  OnePassFigures total;
  std::vector<double> errors;
  for (const auto& [id, sightings] : people_) {
    const OnePassFigures figures = figures_of(id, never_moves);
    add_share(total, figures, 1);
    if (!std::isnan(figures.mean_center_error)) errors.push_back(figures.mean_center_error);
  }
  OnePassFigures mean{.mean_center_error = mean_of(errors)};
  add_share(mean, total, people_.size());
  return mean;
}

OnePassFigures SingleTargetScore::figures() const { return mean_figures(false); }
OnePassFigures SingleTargetScore::baseline() const { return mean_figures(true); }

std::vector<double> SingleTargetScore::resampled_accuracies(const BlockBootstrap& bootstrap,
                                                            std::span<const int> people) const {
  std::vector<double> own;
  for (const int id : people)
    own.push_back(people_.contains(id) ? figures_of(id, false).success_auc() : NAN);
  std::vector<double> accuracies;
  for (const BlockBootstrap::Draw& draw : bootstrap.draws()) {
    double sum = 0;
    double drawn = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      if (std::isnan(own[i])) continue;
      sum += draw.at(i) * own[i];
      drawn += draw[i];
    }
    accuracies.push_back(sum / drawn);
  }
  return accuracies;
}

// One of several people is not absent before coming or after leaving for good.
int64_t SingleTargetScore::count_absences() const {
  if (people_.size() == 1) return std::ssize(numbers_) - frames_with_people_;
  const std::vector<int> numbers(numbers_.begin(), numbers_.end());
  int64_t absences = 0;
  for (const auto& [id, sightings] : people_) {
    absences += std::ranges::upper_bound(numbers, sightings.back().frame) -
                std::ranges::lower_bound(numbers, sightings.front().frame) - std::ssize(sightings);
  }
  return absences;
}

Json SingleTargetScore::summary() const {
  int64_t boxes = 0;
  int64_t lost = 0;
  for (const auto& [id, sightings] : people_) {
    boxes += std::ssize(sightings);
    lost += std::ranges::count_if(sightings, [](const Sighting& seen) { return !seen.found; });
  }
  Json result{{"people", boxes}};
  if (boxes == 0) return result;

  const OnePassFigures ours = figures();
  const auto bootstrap = BlockBootstrap::of_units(people_.size());
  add_accuracy(result, "success_auc", ours.success_auc(),
               bootstrap.interval(ours.success_auc(), resampled_accuracies(bootstrap, people())));
  const OnePassFigures still = baseline();
  result.update(Json{{"success_auc", ours.success_auc()},
                     {"success_25", ours.success_25()},
                     {"precision_20", ours.precision_20()},
                     {"precision_auc", ours.precision_auc()},
                     {"mean_iou", ours.mean_iou},
                     {"mean_center_error", ours.mean_center_error},
                     {"targets", people_.size()},
                     {"lost", lost},
                     {"absent", count_absences()},
                     {"baseline_success_auc", still.success_auc()},
                     {"baseline_precision_20", still.precision_20()},
                     {"baseline_mean_iou", still.mean_iou}});
  if (std::isnan(ours.mean_center_error)) result.erase("mean_center_error");
  return result;
}

}  // namespace dsv
