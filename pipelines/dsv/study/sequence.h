#pragma once

#include <optional>
#include <set>

#include "dsv/labels/truth.h"
#include "dsv/metrics/bootstrap.h"
#include "dsv/metrics/matching.h"
#include "study/probe.h"
#include "study/source.h"

namespace dsv {

// The options that decide a score, for `dsv run` and `dsv score` alike.
struct ScoringOptions {
  MatchRules rules;
  std::optional<float> threshold;
  std::optional<FrameSelection> range;
  std::optional<int> every;
  Size truth_size;
  int frame_offset = 0;
};

// The frames of a sequence that a method gets.
struct Sampling {
  FrameSelection selection;
  std::vector<int> examined;
  std::vector<int> scored;  // Those examined that the labels cover.
  int sample_frame = 0;     // The one that the report shows.

  BlockBootstrap bootstrap() const { return {scored.size(), scored.back() - scored.front() + 1}; }
};

// A source with its labels, checked against each other.
struct Sequence {
  Sequence(Source input, std::string input_checksum, Truth labels, Probe found,
           const ScoringOptions& options, std::optional<double> fps);

  // Frames 1, N+1, ... of the range, with the sample frame nearest to that of `frames`.
  Sampling one_in(int every) const;
  // Puts the frame rate in the caps, if the source's own is not it.
  Launch true_rate() const;
  // Moves the sample frame to one that shows these people, and others, well after they appear.
  void sample_for_trackers(const std::set<int>& named_people);
  // Throws unless each person in the labels has an id.
  void require_ids() const;

  Source source;
  std::string checksum;
  Truth truth;
  std::string truth_checksum;
  Probe probe;
  Size truth_size;
  double frame_rate;
  bool rate_is_assumed = false;
  Sampling frames;  // Those that detectors examine.
  std::vector<std::string> warnings;
};

}  // namespace dsv
