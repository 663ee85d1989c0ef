#include "dsv/metrics/matching.h"

namespace dsv {

FrameMatcher::FrameMatcher(Boxes truth, Boxes detections, const MatchRules& rules)
    : truth_(std::move(truth)), detections_(std::move(detections)) {
  for (Box& box : truth_) {
    if (rules.leave_out(box)) box.ignore = true;
    if (rules.aspect > 0 && !box.ignore) set_aspect(box, rules.aspect);
  }
  std::erase_if(detections_, [&](const Box& box) { return rules.too_small_to_match(box); });
  sort_by_falling_score(detections_);

  ignored_share_.resize(detections_.size());
  for (size_t i = 0; i < detections_.size(); ++i) {
    Box& detection = detections_[i];
    if (rules.aspect > 0) set_aspect(detection, rules.aspect);
    for (size_t person = 0; person < truth_.size(); ++person) {
      const double shared = intersection(detection, truth_[person]);
      if (shared == 0) continue;
      if (truth_[person].ignore) {
        ignored_share_[i] = std::max(ignored_share_[i], shared / detection.area());
      } else {
        candidates_.push_back({i, person, intersection_over_union(detection, truth_[person])});
      }
    }
  }
}

FrameMatcher::Matching FrameMatcher::match(double min_overlap) const {
  Matching matching{.found = std::vector<bool>(truth_.size())};
  auto candidate = candidates_.begin();
  for (size_t i = 0; i < detections_.size(); ++i) {
    const Candidate* best = nullptr;
    for (; candidate != candidates_.end() && candidate->detection == i; ++candidate) {
      const double to_beat = best != nullptr ? best->overlap : min_overlap;
      if (!matching.found[candidate->person] && candidate->overlap >= to_beat) best = &*candidate;
    }
    if (best != nullptr) {
      matching.found[best->person] = true;
      matching.outcomes.push_back(Outcome::kHit);
    } else {
      matching.outcomes.push_back(ignored_share_[i] >= min_overlap ? Outcome::kIgnored
                                                                   : Outcome::kFalse);
    }
  }
  return matching;
}

JudgedFrame judge(int number, const FrameMatcher& frame) {
  JudgedFrame judged{
      .number = number,
      .people = static_cast<int>(std::ranges::count(frame.truth(), false, &Box::ignore))};
  for (const Box& box : frame.detections()) judged.detections.push_back({.score = box.score});
  for (int step = 0; step < kOverlapSteps; ++step) {
    const auto outcomes = frame.match((50 + 5 * step) / 100.0).outcomes;
    for (size_t i = 0; i < outcomes.size(); ++i) judged.detections[i].outcomes[step] = outcomes[i];
  }
  return judged;
}

}  // namespace dsv
