#pragma once

#include <cfloat>
#include <map>
#include <unordered_map>

#include "dsv/metrics/assignment.h"
#include "dsv/metrics/matching.h"

namespace dsv {

// As TrackEval compares an overlap with a threshold.
inline bool reaches(double overlap, double threshold) { return overlap >= threshold - DBL_EPSILON; }

// Whose true boxes excuse the track's box that is matched to them: people on vehicles, static
// people, distractors and reflections; in MOT20, vehicles without a motor too.
enum class Distractors { kMot17, kMot20 };

// All that HOTA, CLEAR and IDF1 need to know of a sequence. People, tracks, and the pairs of them
// that ever overlap are each numbered from 0.
class TrackOverlaps {
 public:
  struct Frame {
    std::vector<int> people;
    std::vector<int> tracks;
    std::vector<Link> overlaps;  // Rows are places in `people`, and columns in `tracks`.
    std::vector<int> pairs;      // For each overlap.
  };
  struct Pair {
    int person;
    int track;
  };

  TrackOverlaps(const MatchRules& rules, Distractors distractors)
      : rules_(rules), distractors_(distractors) {}

  // False if the frame was there already. Throws for an id that is missing or there twice.
  bool add(int number, Boxes truth, Boxes tracks);

  const std::map<int, Frame>& frames() const { return frames_; }
  const std::vector<Pair>& pairs() const { return pairs_; }
  // How many boxes each has.
  const std::vector<int>& person_lengths() const { return people_.lengths; }
  const std::vector<int>& track_lengths() const { return tracks_.lengths; }

 private:
  struct Identities {
    std::unordered_map<int, int> index_of;
    std::vector<int> lengths;
    std::vector<int> last_frame;

    int count_box(int id, int frame, const char* whose);
  };
  // A track, and the pair that it makes with some person.
  using Partner = std::pair<int, int>;

  bool is_distractor(const Box& truth) const;
  std::vector<bool> excused_tracks(const Boxes& truth, const Boxes& tracks);
  int pair_of(int person, int track);

  MatchRules rules_;
  Distractors distractors_;
  std::map<int, Frame> frames_;
  Identities people_;
  Identities tracks_;
  std::vector<Pair> pairs_;
  std::vector<std::vector<Partner>> partners_;  // For each person, in order of track.
  std::vector<Link> overlaps_;                  // Of the frame being added.
  Assignment assignment_;
};

}  // namespace dsv
