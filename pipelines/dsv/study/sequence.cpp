#include "study/sequence.h"

#include "dsv/metrics/multi_target_score.h"

namespace dsv {
namespace {

constexpr double kRateIfUnknown = 25;

}  // namespace

Sequence::Sequence(Source input, std::string input_checksum, Truth labels, Probe found,
                   const ScoringOptions& options, std::optional<double> fps)
    : source(std::move(input)),
      checksum(std::move(input_checksum)),
      truth(std::move(labels)),
      truth_checksum(sha256_of_file(truth.path())),
      probe(std::move(found)),
      truth_size(truth.resolve_size(probe.size, options.truth_size)),
      frame_rate(fps.value_or(source.is_video() ? probe.frame_rate : source.frame_rate())),
      frames{options.range.value_or(FrameSelection{})},
      warnings(truth.warnings(probe.size, options.truth_size)) {
  const int first_label = truth.frames().begin()->first;
  if (options.frame_offset == 0 && source.first_index() > 1 &&
      first_label >= source.first_index()) {
    throw Error(
        "the images start at number {}, which is frame 1, and the labels at frame {}; if the "
        "labels go by "
        "the images' numbers, add --frame-offset {}",
        source.first_index(), first_label, 1 - source.first_index());
  }
  if (!probe.warning.empty()) warnings.push_back(probe.warning);
  if (frame_rate <= 0) {
    frame_rate = kRateIfUnknown;
    rate_is_assumed = true;
  }
  FrameSelection& selection = frames.selection;
  if (probe.frames < std::min(selection.last, truth.last_frame())) {
    warnings.push_back(fmt::format("the source has {} frames and the labels {}", probe.frames,
                                   truth.last_frame()));
  }
  selection.last = std::min(selection.last, probe.frames);
  frames = one_in(options.every.value_or(truth.labels(1) ? truth.step() : 1));
  const std::vector<int>& examined = frames.examined;
  const std::vector<int>& scored = frames.scored;

  ptrdiff_t most_people = 0;
  for (const int frame : scored) {
    const FrameMatcher people(truth.at(frame), {}, options.rules);
    const auto count = std::ranges::count(people.truth(), false, &Box::ignore);
    if (count > most_people) frames.sample_frame = frame;
    most_people = std::max(most_people, count);
  }
  if (scored.size() < examined.size())
    warnings.push_back(truth.unlabelled_warning(static_cast<int>(examined.size() - scored.size())));
  if (most_people == 0) {
    throw Error("{} has no person to find on the {} frames examined{}", truth.path().string(),
                examined.size(), options.every.value_or(1) > 1 ? "; try without --every" : "");
  }
}

Sampling Sequence::one_in(int every) const {
  Sampling sampling{frames.selection};
  sampling.selection.every = every;
  for (int frame = frames.selection.first; frame <= frames.selection.last; ++frame) {
    if (!sampling.selection.contains(frame)) continue;
    sampling.examined.push_back(frame);
    if (truth.labels(frame)) sampling.scored.push_back(frame);
  }
  if (sampling.examined.empty())
    throw Error("--frames and one frame in {} leave none of the {} frames of {}", every,
                probe.frames, source.name());
  truth.require_reaches(sampling.examined.back());
  sampling.sample_frame =
      std::ranges::min(sampling.scored.empty() ? sampling.examined : sampling.scored, {},
                       [&](int frame) { return std::abs(frame - frames.sample_frame); });
  return sampling;
}

Launch Sequence::true_rate() const {
  if (frame_rate == probe.frame_rate) return {};
  int numerator = 0;
  int denominator = 1;
  gst_util_double_to_fraction(frame_rate, &numerator, &denominator);
  return Launch()
      .then("capssetter")
      .set("caps", fmt::format("video/x-raw,framerate={}/{}", numerator, denominator));
}

void Sequence::sample_for_trackers(const std::set<int>& named_people) {
  // Where a person first appears, every tracker is right.
  const int settled = std::min(25, (frames.scored.back() - frames.scored.front()) / 2);
  const int middle = frames.scored[frames.scored.size() / 2];
  std::map<int, int> first_frames;
  std::array<int, 3> best{-1};
  for (const int frame : frames.scored) {
    std::array<int, 3> merit{0, 0, -std::abs(frame - middle)};
    for (const Box& person : truth.at(frame)) {
      if (person.ignore || frame < first_frames.emplace(person.id, frame).first->second + settled)
        continue;
      ++merit[named_people.contains(person.id) ? 0 : 1];
    }
    if (merit > best) frames.sample_frame = frame;
    best = std::max(best, merit);
  }
}

void Sequence::require_ids() const {
  for (const auto& [frame, boxes] : truth.frames()) {
    if (have_ids(boxes)) continue;
    throw Error("{} has a person with no id on frame {}, so it cannot score a tracker",
                truth.path().string(), frame);
  }
}

}  // namespace dsv
