#include "dsv/metrics/clear.h"

namespace dsv {

Clear::Clear(const TrackOverlaps& sequence) {
  // Far more than any overlap, so that a match that still holds is kept.
  constexpr double kContinuationWeight = 1000;
  struct Person {
    int track = -1;  // The last that it was matched to, and when.
    int step = -1;
    int hits = 0;
  };
  std::vector<Person> people(sequence.person_lengths().size());
  Assignment assignment;
  std::vector<Link> links;
  std::vector<double> overlaps;
  // A frame with no people or no tracks is no step: it breaks nobody's match.
  int step = 0;
  for (const auto& [number, frame] : sequence.frames()) {
    misses += std::ssize(frame.people);
    false_positives += std::ssize(frame.tracks);
    if (frame.people.empty() || frame.tracks.empty()) continue;
    ++step;
    links.clear();
    overlaps.clear();
    for (const auto& [row, column, overlap] : frame.overlaps) {
      if (!reaches(overlap, kMinOverlap)) continue;
      const Person& person = people[frame.people[row]];
      const bool continues = person.step == step - 1 && person.track == frame.tracks[column];
      links.push_back({row, column, (continues ? kContinuationWeight : 0) + overlap});
      overlaps.push_back(overlap);
    }
    for (const int link : assignment.solve_as_scipy(links, static_cast<int>(frame.people.size()),
                                                    static_cast<int>(frame.tracks.size()))) {
      Person& person = people[frame.people[links[link].row]];
      const int track = frame.tracks[links[link].column];
      switches += person.hits > 0 && person.track != track ? 1 : 0;
      fragmentations += person.hits > 0 && person.step != step - 1 ? 1 : 0;
      person = {track, step, person.hits + 1};
      overlap_sum += overlaps[link];
      ++hits;
    }
  }
  misses -= hits;
  false_positives -= hits;
  for (size_t i = 0; i < people.size(); ++i) {
    const int length = sequence.person_lengths()[i];
    mostly_tracked += 5 * people[i].hits > 4 * length ? 1 : 0;
    mostly_lost += 5 * people[i].hits < length ? 1 : 0;
  }
}

double Clear::mota() const {
  return static_cast<double>(hits - false_positives - switches) /
         static_cast<double>(std::max<int64_t>(1, hits + misses));
}

double Clear::motp() const { return hits > 0 ? overlap_sum / static_cast<double>(hits) : 0; }

}  // namespace dsv
