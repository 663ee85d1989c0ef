#include "dsv/track/bytetrack/bytetrack.h"

#include <algorithm>
#include <utility>

#include "dsv/metrics/assignment.h"

namespace dsv {
namespace {

constexpr double kUsualFrameRate = 25;

// The least overlap for a match. A faint box is more often background, so it has to fit better.
constexpr double kConfidentOverlap = 0.2;
constexpr double kFaintOverlap = 0.5;
constexpr double kNewTrackOverlap = 0.3;

// A lost track is kept for the authors' 30 frames of the detector, but never for longer than a
// straight line says anything about a person's walk.
constexpr int kMostMisses = 30;
constexpr double kLongestUnseenSeconds = 5;

// Keeps the assignment quick where boxes lie in heaps.
constexpr size_t kMostCandidates = 16;

Box grown(const Box& box, float margin) {
  return {box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

// Detections in order of their left edges, so that a track looks only at those beside it.
class Candidates {
 public:
  explicit Candidates(const Boxes& boxes) : boxes_(&boxes) {
    for (const Box& box : boxes) widest_ = std::max(widest_, box.width);
  }

  // Overlaps are taken with `margin` added all round both boxes.
  void link(int row, const Box& expected, float margin, double least_overlap,
            std::vector<Link>& links) const {
    const Box wanted = grown(expected, margin);
    const size_t first = links.size();
    for (auto box = std::ranges::lower_bound(*boxes_, wanted.x - margin - widest_, {}, &Box::x);
         box != boxes_->end() && box->x - margin < wanted.right(); ++box) {
      const double excess = intersection_over_union(wanted, grown(*box, margin)) - least_overlap;
      if (excess > 0) links.push_back({row, static_cast<int>(box - boxes_->begin()), excess});
    }
    if (links.size() - first <= kMostCandidates) return;
    const std::span added = std::span(links).subspan(first);
    std::ranges::nth_element(added, added.begin() + kMostCandidates, std::greater(), &Link::weight);
    links.resize(first + kMostCandidates);
  }

 private:
  const Boxes* boxes_;
  float widest_ = 0;
};

}  // namespace

ByteTrack::ByteTrack(const ByteTrackSettings& settings) { configure(settings); }

void ByteTrack::configure(const ByteTrackSettings& settings) {
  levels_ = score_levels_of(settings.detector);
  if (settings.confident_score) levels_.starting = levels_.confident = *settings.confident_score;
  // Such a level shows that the scores are not on the scale that we took them for.
  if (levels_.confident <= levels_.faint) levels_.faint = -HUGE_VALF;
  frame_seconds_ =
      1 / (settings.frames_per_second > 0 ? settings.frames_per_second : kUsualFrameRate);
}

Boxes ByteTrack::update(int frame_number, const Boxes* detections) {
  if (frame_number != frame_number_) {
    advance_to(frame_number);
    if (detections != nullptr) examine(*detections);
  }
  Boxes people;
  for (const Track& track : tracks_) {
    if (track.id == 0 || track.misses > 0) continue;
    Box& person = people.emplace_back(track.motion.box());
    person.score = track.last_seen.score;
    person.class_id = track.last_seen.class_id;
    person.id = track.id;
  }
  std::ranges::sort(people, {}, &Box::id);
  return people;
}

void ByteTrack::advance_to(int frame_number) {
  const double frames = static_cast<double>(frame_number) - frame_number_;
  const double seconds = frames > 0 ? frames * frame_seconds_ : HUGE_VAL;
  frame_number_ = frame_number;
  unexamined_seconds_ += seconds;
  std::erase_if(tracks_, [&](const Track& track) {
    return track.unseen_seconds + seconds > kLongestUnseenSeconds;
  });
  for (Track& track : tracks_) {
    track.unseen_seconds += seconds;
    track.motion.advance(seconds);
  }
}

void ByteTrack::examine(const Boxes& detections) {
  Boxes confident;
  Boxes faint;
  for (const Box& box : detections) {
    const bool usable =
        box.width > 0 && box.height > 0 && std::isfinite(box.right() + box.bottom());
    if (usable && box.score >= levels_.faint) {
      (box.score >= levels_.confident ? confident : faint).push_back(box);
    }
  }
  if (confident.size() > kMostDetections) {
    throw Error(
        "frame {} has {} detections that score {} or more, and bytetrack follows at most {}; raise "
        "the detector's threshold",
        frame_number_, confident.size(), levels_.confident, kMostDetections);
  }
  sort_by_falling_score(faint);
  faint.resize(std::min(faint.size(), kMostDetections));
  for (Boxes* boxes : {&confident, &faint}) std::ranges::stable_sort(*boxes, {}, &Box::x);

  for (Track& track : tracks_) ++track.misses;
  associate([](const Track& track) { return track.id != 0; }, kConfidentOverlap, false, confident);
  associate([](const Track& track) { return track.id != 0 && track.misses == 1; }, kFaintOverlap,
            false, faint);
  associate([](const Track& track) { return track.id == 0; }, kNewTrackOverlap, false, confident);
  // Ours: between frames that are far apart, people move by more than their own width.
  associate([](const Track& /*track*/) { return true; }, kNewTrackOverlap, true, confident);

  std::erase_if(
      tracks_, [](const Track& track) { return track.misses > (track.id == 0 ? 0 : kMostMisses); });
  for (Track& track : tracks_) {
    if (track.misses > 0) track.motion.hold_size();
    if (track.id == 0) track.id = ++last_id_;
  }
  // With no earlier frame to confirm them, those on the first count at once.
  const bool first = std::exchange(unexamined_seconds_, 0) > kLongestUnseenSeconds;
  for (const Box& box : confident) {
    if (box.score >= levels_.starting)
      tracks_.push_back({BoxMotion(box), box, first ? ++last_id_ : 0});
  }
}

void ByteTrack::associate(bool (*chosen)(const Track&), double least_overlap, bool allow_for_doubt,
                          Boxes& detections) {
  const Candidates candidates(detections);
  std::vector<Link> links;
  for (int row = 0; row < std::ssize(tracks_); ++row) {
    const Track& track = tracks_[row];
    if (track.misses == 0 || !chosen(track)) continue;
    const Box expected = track.motion.box();
    const double margin =
        allow_for_doubt ? std::min<double>(track.motion.doubt(), expected.height / 2) : 0;
    candidates.link(row, expected, static_cast<float>(margin), least_overlap, links);
  }
  Assignment assignment;
  for (const int index : assignment.solve(links, static_cast<int>(tracks_.size()),
                                          static_cast<int>(detections.size()))) {
    Track& track = tracks_[links[index].row];
    track.last_seen = std::exchange(detections[links[index].column], {});
    track.motion.correct(track.last_seen);
    track.misses = 0;
    track.unseen_seconds = 0;
  }
  std::erase(detections, Box{});
}

}  // namespace dsv
