#include "dsv/metrics/hota.h"

#include <cmath>
#include <numeric>

namespace dsv {
namespace {

using Curve = Hota::Curve;

template <class Value>
Curve at_each_alpha(Value value) {
  Curve curve;
  for (int step = 0; step < Hota::kAlphas; ++step) curve[step] = value(step);
  return curve;
}

// The frames that a pair shares, over those that either of the two has.
double shared_part(const TrackOverlaps& sequence, int pair, double shared) {
  const auto [person, track] = sequence.pairs()[pair];
  return shared / (sequence.person_lengths()[person] + sequence.track_lengths()[track] - shared);
}

// How well each pair goes together over the whole sequence, before any boxes are matched.
std::vector<double> alignments(const TrackOverlaps& sequence) {
  std::vector<double> shared(sequence.pairs().size());
  std::vector<double> row_sums;
  std::vector<double> column_sums;
  for (const auto& [number, frame] : sequence.frames()) {
    row_sums.assign(frame.people.size(), 0);
    column_sums.assign(frame.tracks.size(), 0);
    for (const auto& [row, column, overlap] : frame.overlaps) {
      row_sums[row] += overlap;
      column_sums[column] += overlap;
    }
    for (size_t i = 0; const auto& [row, column, overlap] : frame.overlaps)
      shared[frame.pairs[i++]] += overlap / (column_sums[column] + row_sums[row] - overlap);
  }
  for (int pair = 0; pair < std::ssize(shared); ++pair)
    shared[pair] = shared_part(sequence, pair, shared[pair]);
  return shared;
}

// Each frame's boxes are matched once, for all alphas.
struct Matches {
  struct Match {
    int pair;    // A place in `pairs`.
    int alphas;  // How many it reaches.
  };
  struct Pair {
    int index;
    Curve matches{};
  };

  explicit Matches(const TrackOverlaps& sequence) {
    const std::vector<double> alignment = alignments(sequence);
    std::vector<int> place_of(alignment.size(), -1);
    Assignment assignment;
    std::vector<Link> links;
    for (const auto& [number, frame] : sequence.frames()) {
      links = frame.overlaps;
      for (size_t i = 0; i < links.size(); ++i) links[i].weight *= alignment[frame.pairs[i]];
      std::vector<Match>& matches = by_frame.emplace_back();
      for (const int link : assignment.solve_as_scipy(links, static_cast<int>(frame.people.size()),
                                                      static_cast<int>(frame.tracks.size()))) {
        int& place = place_of[frame.pairs[link]];
        if (place < 0) {
          place = static_cast<int>(pairs.size());
          pairs.push_back({frame.pairs[link]});
        }
        const double overlap = frame.overlaps[link].weight;
        int step = 0;
        for (; step < Hota::kAlphas && reaches(overlap, Hota::alpha(step)); ++step) {
          ++pairs[place].matches[step];
          overlap_sum[step] += overlap;
        }
        matches.push_back({place, step});
      }
    }
  }

  std::vector<std::vector<Match>> by_frame;
  std::vector<Pair> pairs;  // Only those that are ever matched.
  Curve overlap_sum{};
};

}  // namespace

double Hota::mean(const Curve& curve) {
  return std::accumulate(curve.begin(), curve.end(), 0.0) / kAlphas;
}

// The sum behind AssA is that of m A over pairs, where A = m / (p + t - m) for a pair with m
// matches among a person's p boxes and a track's t. A frame's share of it is the derivative by the
// frame's weight: 2 A + A^2 for a match, and -A^2 for a box of either. The shares add up to the
// sum exactly, and in a draw they follow its change in association too.
Hota::Hota(const TrackOverlaps& sequence) {
  const Matches matches(sequence);
  overlap_sum_ = matches.overlap_sum;
  std::vector<Curve> for_match(matches.pairs.size());
  std::vector<Curve> for_person(sequence.person_lengths().size());
  std::vector<Curve> for_track(sequence.track_lengths().size());
  for (size_t place = 0; const auto& [index, counts] : matches.pairs) {
    for (int step = 0; step < kAlphas; ++step) {
      const double part = shared_part(sequence, index, counts[step]);
      for_match[place][step] = (2 + part) * part;
      for_person[sequence.pairs()[index].person][step] += part * part;
      for_track[sequence.pairs()[index].track][step] += part * part;
    }
    ++place;
  }

  for (auto matched = matches.by_frame.begin(); const auto& [number, frame] : sequence.frames()) {
    Sums sums{static_cast<double>(frame.people.size()), static_cast<double>(frame.tracks.size())};
    for (const auto& [place, alphas] : *matched++) {
      for (int step = 0; step < alphas; ++step) {
        ++sums.hits[step];
        sums.association[step] += for_match[place][step];
      }
    }
    const auto subtract = [&](const Curve& curve) {
      for (int step = 0; step < kAlphas; ++step) sums.association[step] -= curve[step];
    };
    for (const int person : frame.people) subtract(for_person[person]);
    for (const int track : frame.tracks) subtract(for_track[track]);
    total_.add(sums, 1);
    if (sums.people + sums.tracks > 0) frames_.emplace_back(number, sums);
  }
}

void Hota::Sums::add(const Sums& other, double times) {
  people += times * other.people;
  tracks += times * other.tracks;
  for (int step = 0; step < kAlphas; ++step) {
    hits[step] += times * other.hits[step];
    association[step] += times * other.association[step];
  }
}

Curve Hota::Sums::hota() const {
  return at_each_alpha([&](int step) {
    const double bounded = std::clamp(association[step], 0.0, hits[step]);
    return people > 0 ? std::sqrt(bounded / (people + tracks - hits[step])) : NAN;
  });
}

Curve Hota::detection() const {
  return at_each_alpha([&](int step) {
    return total_.hits[step] / std::max(1.0, total_.people + total_.tracks - total_.hits[step]);
  });
}

Curve Hota::association() const {
  return at_each_alpha([&](int step) {
    return std::min(1.0, total_.association[step] / std::max(1.0, total_.hits[step]));
  });
}

Curve Hota::localisation() const {
  return at_each_alpha(
      [&](int step) { return total_.hits[step] > 0 ? overlap_sum_[step] / total_.hits[step] : 1; });
}

std::vector<double> Hota::resampled_accuracies(const BlockBootstrap& bootstrap,
                                               std::span<const int> frames) const {
  if (frames.empty()) return {};
  std::vector<Sums> blocks(bootstrap.blocks());
  for (const auto& [number, sums] : frames_) {
    const size_t index = std::ranges::lower_bound(frames, number) - frames.begin();
    blocks[bootstrap.block_of(std::min(index, frames.size() - 1))].add(sums, 1);
  }
  std::vector<double> accuracies;
  for (const BlockBootstrap::Draw& draw : bootstrap.draws()) {
    Sums drawn;
    for (size_t block = 0; block < blocks.size(); ++block) drawn.add(blocks[block], draw[block]);
    accuracies.push_back(mean(drawn.hota()));
  }
  return accuracies;
}

}  // namespace dsv
