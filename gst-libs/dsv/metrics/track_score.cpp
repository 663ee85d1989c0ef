#include "dsv/metrics/track_score.h"

#include <nlohmann/json.hpp>

namespace dsv {

void TrackScore::add(int number, const std::optional<Boxes>& truth, const Tracks& tracks,
                     const Truth* file) {
  if (!tracks.examined) return;
  if (!tracker_seen()) {
    if (tracks.targets) {
      single_.emplace(rules_);
    } else {
      multi_.emplace(rules_, file != nullptr ? distractors_of(*file) : Distractors::kMot17);
    }
  }
  lacks_ids_ = lacks_ids_ || (truth && !have_ids(*truth)) || !have_ids(tracks.boxes);
  if (lacks_ids_) return;
  if (single_) {
    follow(number, truth, tracks, file != nullptr && file->single_target());
  } else if (truth) {
    multi_->add(number, *truth, tracks.boxes);
  }
}

std::optional<int> TrackScore::bind(const Target& target, const Box* box, const Boxes& truth,
                                    bool one_person) {
  if (const auto known = person_of_.find(target.id); known != person_of_.end())
    return known->second;
  std::optional<int> person;
  if (target.from_truth) {
    person = target.id;
  } else if (box == nullptr) {
    return std::nullopt;
  } else {
    person = one_person && person_of_.empty() ? kTargetId : person_under(*box, truth);
    const auto taken = [&](const auto& bound) { return bound.second == person; };
    if (std::ranges::any_of(person_of_, taken)) person.reset();
  }
  if (person) followed_.insert(*person);
  return person_of_[target.id] = person;
}

void TrackScore::follow(int number, const std::optional<Boxes>& truth, const Tracks& tracks,
                        bool one_person) {
  Boxes people;
  Boxes found;
  if (truth) {
    // A tracker that has not yet begun on the only person is missing them.
    if (one_person) followed_.insert(kTargetId);
    for (const Target& target : tracks.targets.value_or(std::vector<Target>{})) {
      const auto own = std::ranges::find(tracks.boxes, target.id, &Box::id);
      const Box* const box = own != tracks.boxes.end() ? &*own : nullptr;
      const std::optional<int> person = bind(target, box, *truth, one_person);
      if (!person) continue;
      const auto labelled = std::ranges::find(*truth, *person, &Box::id);
      const bool counts =
          labelled != truth->end() && !labelled->ignore && !rules_.leave_out(*labelled);
      if (counts && met_.insert(*person).second && !target.starts) single_->began_earlier(*person);
      if (box != nullptr) found.emplace_back(*box).id = *person;
    }
    std::ranges::copy_if(*truth, std::back_inserter(people),
                         [&](const Box& person) { return followed_.contains(person.id); });
  }
  single_->add(number, people, found);
}

TrackScore TrackScore::restarted(const MatchRules& rules) const {
  TrackScore fresh(rules);
  fresh.person_of_ = person_of_;
  fresh.followed_ = followed_;
  return fresh;
}

int TrackScore::frames() const {
  if (single_) return single_->frames();
  return multi_ ? multi_->frames() : 0;
}

Json TrackScore::summary(std::vector<std::string>& warnings) const {
  if (lacks_ids_) {
    warnings.emplace_back("some labels or tracks have no id, so the tracker has no accuracy");
    return Json::object();
  }
  for (const auto& [target, person] : person_of_) {
    if (person) continue;
    warnings.push_back(fmt::format(
        "target {} began on no labelled person of its own, so it is not scored", target));
  }
  Json result = single_ ? single_->summary() : multi_->summary();
  if (!result.contains("accuracy"))
    warnings.emplace_back("the tracker's frames have nobody to follow, so it has no accuracy");
  if (const auto mismatch = MultiTargetScore::mismatch_warning(result))
    warnings.push_back(*mismatch);
  return result;
}

}  // namespace dsv
