#include "score/tally.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace dsv {

void Tally::add(Observation frame) {
  if (!arrived_.insert(frame.number).second) return;
  first_counted_ = std::min(first_counted_, frame.number);
  trail_ = std::move(frame.trail);
  has_labels_ = has_labels_ || frame.has_labels;
  detector_seen_ = detector_seen_ || frame.detections.detector_seen;
  smallest_height_ = std::max(smallest_height_, frame.smallest_height);
  if (frame.fidelity) fidelity_ += *frame.fidelity;
  if (!frame.warning.empty()) warnings_.insert(frame.warning);

  if (frame.tracks && frame.has_labels) {
    tracks_.add(frame.number, frame.truth, *frame.tracks,
                trail_.truth ? &trail_.truth->truth : nullptr);
    unlabelled_with_tracks_ += frame.tracks->examined && !frame.truth ? 1 : 0;
  }
  tracker_seen_ = tracker_seen_ || frame.tracks;

  if (!frame.detections.examined) {
    ++unexamined_;
  } else if (frame.has_labels && !frame.truth) {
    ++unlabelled_;
  } else if (frame.truth) {
    score_.add(frame.number, std::move(*frame.truth), std::move(frame.detections.boxes));
  }
}

void Tally::restart(const MatchRules& rules) {
  const int next = empty() ? first_counted_ : *arrived_.rbegin() + 1;
  Tally fresh(rules);
  fresh.tracks_ = tracks_.restarted(rules);
  fresh.first_counted_ = next;
  fresh.bytes_before_ = trail_.coding ? trail_.coding->bytes.load() : bytes_before_;
  fresh.seconds_before_ = trail_.coding ? trail_.coding->seconds.load() : seconds_before_;
  *this = std::move(fresh);
}

bool Tally::selected(int number) const {
  return std::ranges::all_of(trail_.selections,
                             [&](const auto& selection) { return selection.contains(number); });
}

// Before the end, later frames may still be on their way.
int Tally::last_source_frame(bool complete) const {
  if (empty()) return 0;
  const int numbered = complete && trail_.last_numbered ? trail_.last_numbered->load() : 0;
  return std::max(*arrived_.rbegin(), std::min(numbered, trail_.stops_after));
}

std::vector<std::string> Tally::warnings(bool complete) const {
  std::vector<std::string> all(warnings_.begin(), warnings_.end());
  if ((detector_seen_ || tracker_seen_) && !has_labels_)
    all.emplace_back("there are no labels, so no accuracy; set truth");
  if (has_labels_ && !detector_seen_ && !tracks_.tracker_seen())
    all.emplace_back("no detector's boxes arrived, so there is no accuracy");
  if (has_labels_ && !tracks_.tracker_seen() && score_.people().boxes() == 0) {
    all.emplace_back("the scored frames have no labelled people, so there is no accuracy");
  }
  if (score_.unranked()) {
    all.emplace_back(
        "all boxes have one score, so there is no accuracy; videoconvert and videoscale "
        "strip the scores from region meta");
  }
  if (const auto too_small = score_.people().size_warning(smallest_height_))
    all.push_back(*too_small);
  if (const auto mismatch = score_.mismatch_warning()) all.push_back(*mismatch);
  if (!trail_.numbering_note.empty()) all.push_back(trail_.numbering_note);
  if (!trail_.truth) return all;

  all.insert(all.end(), trail_.truth->warnings.begin(), trail_.truth->warnings.end());
  if (const int unlabelled = std::max(unlabelled_, unlabelled_with_tracks_); unlabelled > 0)
    all.push_back(trail_.truth->truth.unlabelled_warning(unlabelled));
  int expected = trail_.truth->truth.last_frame();
  for (const FrameSelection& selection : trail_.selections)
    expected = std::min(expected, selection.last);
  if (last_source_frame(complete) < expected) {
    all.push_back(fmt::format("the stream reached frame {} of the {} that are labelled",
                              last_source_frame(complete), trail_.truth->truth.last_frame()));
  }
  return all;
}

Json Tally::summary(bool complete, std::optional<float> threshold) const {
  const auto arrived = static_cast<int>(arrived_.size());
  const int frames =
      tracks_.tracker_seen() ? tracks_.frames() : arrived - unexamined_ - unlabelled_;
  int skipped = arrived - frames;
  int dropped = 0;
  for (int number = first_counted_, last = last_source_frame(complete); number <= last; ++number) {
    if (!arrived_.contains(number)) ++(selected(number) ? dropped : skipped);
  }
  Json result{{"format", 1},
              {"frames", frames},
              {"skipped", skipped},
              {"dropped", dropped},
              {"complete", complete}};
  if (has_labels_ && detector_seen_) result.update(score_.summary(threshold));
  std::vector<std::string> doubts = warnings(complete);
  if (tracks_.tracker_seen()) {
    for (const char* key : {"people", "accuracy", "accuracy_low", "accuracy_high", "metric"})
      result.erase(key);
    if (detector_seen_) result["detector_frames"] = score_.frames();
    result.update(tracks_.summary(doubts));
  }
  if (trail_.truth && !trail_.truth->truth.info().labelled_by.empty()) {
    result["labelled_by"] = trail_.truth->truth.info().labelled_by;
  }
  if (fidelity_.pixels > 0) {
    result["psnr"] = fidelity_.luma_psnr();
    result["psnr_rgb"] = fidelity_.rgb_psnr();
    result["mean_level"] = fidelity_.mean_level();
  }
  if (trail_.coding && trail_.coding->seconds > seconds_before_) {
    result["kbps"] = static_cast<double>(trail_.coding->bytes - bytes_before_) * 8 / 1000 /
                     (trail_.coding->seconds - seconds_before_);
  }
  add_warnings(result, doubts);
  return result;
}

}  // namespace dsv
