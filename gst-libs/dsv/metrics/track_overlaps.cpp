#include "dsv/metrics/track_overlaps.h"

#include <cmath>

namespace dsv {
namespace {

constexpr size_t kMaxOverlapsInFrame = 1'000'000;

// Sweeps from left to right, so that a crowd costs little more than its overlaps.
void find_overlaps(int frame, const Boxes& truth, const Boxes& tracks,
                   std::vector<Link>& overlaps) {
  struct Extent {
    double left, top, right, bottom;
    int column;
    double furthest_right;  // Of this and all before it.
  };
  std::vector<Extent> extents;
  extents.reserve(tracks.size());
  for (int column = 0; const Box& box : tracks)
    extents.push_back({box.x, box.y, box.right(), box.bottom(), column++});
  std::ranges::sort(extents, {}, &Extent::left);
  for (double furthest = -HUGE_VAL; Extent & extent : extents)
    extent.furthest_right = furthest = std::max(furthest, extent.right);

  overlaps.clear();
  std::vector<int> touching(tracks.size() + 1);
  for (int row = 0; row < std::ssize(truth); ++row) {
    const Box& person = truth[row];
    const Extent own{person.x, person.y, person.right(), person.bottom()};
    size_t count = 0;
    for (auto other = std::ranges::upper_bound(extents, own.left, {}, &Extent::furthest_right);
         other != extents.end() && other->left < own.right; ++other) {
      // Without a branch, which could not be predicted.
      touching[count] = other->column;
      count += static_cast<size_t>(std::min({other->right - own.left, other->bottom - own.top,
                                             own.bottom - other->top}) > 0);
    }
    for (const int column : std::span(touching).first(count)) {
      const double overlap = intersection_over_union(person, tracks[column]);
      if (overlap > 0) overlaps.push_back({row, column, overlap});
    }
    if (overlaps.size() > kMaxOverlapsInFrame) {
      throw Error("over {} pairs of a true box and a track overlap in frame {}, too many to score",
                  kMaxOverlapsInFrame, frame);
    }
  }
}

}  // namespace

int TrackOverlaps::Identities::count_box(int id, int frame, const char* whose) {
  if (id < 0)
    throw Error("a box of the {} in frame {} has no id, which tracking needs", whose, frame);
  const auto [entry, is_new] = index_of.try_emplace(id, static_cast<int>(lengths.size()));
  const int index = entry->second;
  if (is_new) {
    lengths.push_back(0);
    last_frame.push_back(frame);
  } else if (std::exchange(last_frame[index], frame) == frame) {
    throw Error("id {} is in frame {} of the {} twice", id, frame, whose);
  }
  ++lengths[index];
  return index;
}

bool TrackOverlaps::is_distractor(const Box& truth) const {
  enum Class { kOnVehicle = 2, kNoMotor = 6, kStatic = 7, kDistractor = 8, kReflection = 12 };
  const int kind = truth.class_id;
  return kind == kOnVehicle || kind == kStatic || kind == kDistractor || kind == kReflection ||
         (kind == kNoMotor && distractors_ == Distractors::kMot20) ||
         (!truth.ignore && rules_.leave_out(truth));
}

// All true boxes compete for the tracks, so a distractor excuses none that fits a person better.
std::vector<bool> TrackOverlaps::excused_tracks(const Boxes& truth, const Boxes& tracks) {
  std::vector<bool> excused(tracks.size());
  for (size_t i = 0; i < tracks.size(); ++i) excused[i] = rules_.too_small_to_match(tracks[i]);
  const auto close = [](const Link& link) { return reaches(link.weight, kMinOverlap); };
  if (std::ranges::none_of(overlaps_, [&](const Link& link) {
        return close(link) && is_distractor(truth[link.row]);
      }))
    return excused;

  std::vector<Link> links;
  std::ranges::copy_if(overlaps_, std::back_inserter(links), close);
  for (const int link : assignment_.solve_as_scipy(links, static_cast<int>(truth.size()),
                                                   static_cast<int>(tracks.size()))) {
    if (is_distractor(truth[links[link].row])) excused[links[link].column] = true;
  }
  return excused;
}

int TrackOverlaps::pair_of(int person, int track) {
  std::vector<Partner>& partners = partners_[person];
  const auto found = std::ranges::lower_bound(partners, track, {}, &Partner::first);
  if (found != partners.end() && found->first == track) return found->second;
  pairs_.push_back({person, track});
  return partners.emplace(found, track, pairs_.size() - 1)->second;
}

bool TrackOverlaps::add(int number, Boxes truth, Boxes tracks) {
  if (frames_.contains(number)) return false;
  if (rules_.aspect > 0) {
    for (Box& box : truth) set_aspect(box, rules_.aspect);
    for (Box& box : tracks) set_aspect(box, rules_.aspect);
  }
  find_overlaps(number, truth, tracks, overlaps_);
  const std::vector<bool> excused = excused_tracks(truth, tracks);

  Frame frame;
  std::vector<int> rows(truth.size(), -1);
  for (size_t i = 0; i < truth.size(); ++i) {
    if (truth[i].ignore || is_distractor(truth[i])) continue;
    rows[i] = static_cast<int>(frame.people.size());
    frame.people.push_back(people_.count_box(truth[i].id, number, "labels"));
  }
  std::vector<int> columns(tracks.size(), -1);
  for (size_t i = 0; i < tracks.size(); ++i) {
    if (excused[i]) continue;
    columns[i] = static_cast<int>(frame.tracks.size());
    frame.tracks.push_back(tracks_.count_box(tracks[i].id, number, "tracks"));
  }
  partners_.resize(people_.lengths.size());
  frame.overlaps.reserve(overlaps_.size());
  frame.pairs.reserve(overlaps_.size());
  for (const Link& overlap : overlaps_) {
    const int row = rows[overlap.row];
    const int column = columns[overlap.column];
    if (row < 0 || column < 0) continue;
    frame.overlaps.push_back({row, column, overlap.weight});
    frame.pairs.push_back(pair_of(frame.people[row], frame.tracks[column]));
  }
  frames_.emplace(number, std::move(frame));
  return true;
}

}  // namespace dsv
