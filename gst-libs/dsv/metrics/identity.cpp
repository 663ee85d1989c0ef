#include "dsv/metrics/identity.h"

namespace dsv {

int64_t identity_hits(const TrackOverlaps& sequence) {
  std::vector<Link> links;
  for (const auto& [person, track] : sequence.pairs()) links.push_back({person, track, 0});
  for (const auto& [number, frame] : sequence.frames()) {
    for (size_t i = 0; i < frame.overlaps.size(); ++i) {
      // TrackEval allows for no rounding here.
      if (frame.overlaps[i].weight >= kMinOverlap) ++links[frame.pairs[i]].weight;
    }
  }
  std::erase_if(links, [](const Link& link) { return link.weight == 0; });
  std::ranges::sort(links, {}, &Link::row);

  Assignment assignment;
  int64_t hits = 0;
  for (const int link : assignment.solve(links, static_cast<int>(sequence.person_lengths().size()),
                                         static_cast<int>(sequence.track_lengths().size())))
    hits += static_cast<int64_t>(links[link].weight);
  return hits;
}

}  // namespace dsv
