#include "study/results.h"

#include "study/robustness.h"

namespace dsv {
namespace {

constexpr size_t kMaxResultsMegabytes = 256;
constexpr int kMaxResultsDepth = 16;

Json settings_record(const Plan& plan) {
  const ScoringOptions& options = plan.options;
  const auto if_set = [](double value) { return value != 0 ? Json(value) : Json(); };
  return {{"recipe", plan.recipe.name},
          {"omega", plan.recipe.omega},
          {"keep", plan.recipe.keep},
          {"metric", "1 - log_average_miss_rate"},
          {"aspect", if_set(options.rules.aspect)},
          {"truth_min_height", if_set(options.rules.min_height)},
          {"min_visibility", if_set(options.rules.min_visibility)},
          {"threshold", options.threshold ? Json(*options.threshold) : Json()},
          {"frame_offset", options.frame_offset}};
}

Json axis_record(const Axis& axis) {
  Json record{{"name", axis.name}, {"distortion", axis.distortion->name}};
  if (axis.distortion->input == Distortion::Input::kRgb) record["pixel_format"] = "8-bit RGB";
  if (axis.distortion->input == Distortion::Input::kAllFrames)
    record["pixel_format"] = "8-bit 4:2:0";
  record["options"] = axis.options;
  for (const Axis& part : axis.parts) record["axes"].push_back(part.name);
  return record;
}

Json sequence_record(const Sequence& sequence) {
  // As in the paper's Table I: every row of the labels, on all frames in the range.
  PeopleStatistics people;
  for (int frame = sequence.frames.selection.first; frame <= sequence.frames.selection.last;
       ++frame) {
    if (!sequence.truth.labels(frame)) continue;
    people.add_frame();
    for (const Box& box :
         rescale(sequence.truth.at(frame), sequence.truth_size, sequence.probe.size)) {
      if (box.class_id == kPedestrianClass) people.add_person(box);
    }
  }
  const std::string& labelled_by = sequence.truth.info().labelled_by;
  return {{"name", sequence.source.name()},
          {"source", sequence.source.path().string()},
          {"sha256", sequence.checksum},
          {"width", sequence.probe.size.width},
          {"height", sequence.probe.size.height},
          {"fps", sequence.frame_rate},
          {"pixel_format", sequence.probe.pixel_format},
          {"first_frame", sequence.frames.selection.first},
          {"last_frame", sequence.frames.selection.last},
          {"every", sequence.frames.selection.every},
          {"frames", sequence.frames.scored.size()},
          {"bootstrap_blocks", sequence.frames.bootstrap().blocks()},
          {"sample_frame", sequence.frames.sample_frame},
          {"labels",
           {{"path", valid_utf8(fs::absolute(sequence.truth.path()).lexically_normal().string())},
            {"sha256", sequence.truth_checksum},
            {"size", sequence.truth_size.text()},
            {"labelled_by", labelled_by.empty() ? Json() : Json(labelled_by)}}},
          {"people",
           {{"boxes", people.boxes()},
            {"per_frame", people.per_frame()},
            {"mean_height", people.mean_height()},
            {"hvc", people.height_variation()}}},
          {"warnings", sequence.warnings}};
}

}  // namespace

Json make_results(const Plan& plan, const Store& store, const Failures& failures, int threads) {
  Json results{
      {"format", kResultsFormat}, {"versions", plan.versions}, {"settings", settings_record(plan)}};
  for (const char* list : {"axes", "sequences", "results", "comparisons"})
    results[list] = Json::array();
  for (const Axis& axis : plan.recipe.axes) results["axes"].push_back(axis_record(axis));

  for (const Sequence& sequence : plan.sequences) {
    const Json record = sequence_record(sequence);
    results["sequences"].push_back(record);
    std::vector<Robustness> methods;
    methods.reserve(plan.methods.size());
    for (const Method& method : plan.methods) {
      methods.emplace_back(CellContext{plan, store, failures}, sequence, record, method, threads);
      results["results"].push_back(methods.back().record());
    }
    for (size_t a = 0; a < methods.size(); ++a) {
      for (size_t b = a + 1; b < methods.size(); ++b) {
        if (methods[a].is_comparable_with(methods[b]))
          results["comparisons"].push_back(methods[a].compare(methods[b]));
      }
    }
  }
  return results;
}

Json read_results(const fs::path& study_folder) {
  const fs::path path = study_folder / "results.json";
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxResultsDepth)
      throw Error("{} is nested too deeply to be a study's results", path.string());
    return true;
  };
  Json results = Json::parse(read_file(path, kMaxResultsMegabytes), limit_depth, false);
  if (!results.is_object() || !results.contains("results") ||
      !results["format"].is_number_integer()) {
    throw Error("{} is damaged, or is not a study's results", path.string());
  }
  if (results["format"] != kResultsFormat) {
    throw Error("{} has format {} and this dsv reads format {}; use a later dsv", path.string(),
                results["format"].dump(), kResultsFormat);
  }
  return results;
}

}  // namespace dsv
