#include "study/study.h"

#include <set>

#include "study/process_pool.h"

namespace dsv {

namespace {

// Loading them here also saves each job the time.
Json load_plugins(const std::set<std::string>& names) {
  Json versions = Json::object();
  for (const std::string& name : names) {
    const ObjectRef<GstPlugin> plugin(gst_plugin_load_by_name(name.c_str()));
    if (plugin) versions[name] = gst_plugin_get_version(plugin.get());
  }
  return versions;
}

// The plugin's checksum stands for its code, which changes more often than its version.
Json current_versions() {
  const ObjectRef<GstPlugin> ours(gst_plugin_load_by_name("dsv"));
  if (!ours) throw Error("the dsv plugin does not load");
  return {{"dsv", DSV_VERSION},
          {"dsv_plugin_sha256", sha256_of_file(gst_plugin_get_filename(ours.get()))},
          {"gstreamer", take_string(gst_version_string())},
          {"plugins", load_plugins({"coreelements", "jpeg", "libav", "playback",
                                    "videoconvertscale", "x264", "x265"})}};
}

Probe probe_once(const Source& source, const std::string& key, int last_frame,
                 const StudyRequest& request, const Store& store) {
  if (request.force || !store.get(key)) {
    ProcessPool pool(1, request.timeout_seconds);
    pool.add({.work =
                  [&](const ProcessPool::Heartbeat& heartbeat) {
                    const Probe probe = probe_source(source, last_frame, heartbeat);
                    source.require_unchanged();
                    store.put(key, {{"size", probe.size.text()},
                                    {"frame_rate", probe.frame_rate},
                                    {"frames", probe.frames},
                                    {"pixel_format", probe.pixel_format},
                                    {"plugins", probe.plugins},
                                    {"warning", probe.warning},
                                    {"rotated", probe.rotated}});
                  },
              .on_end =
                  [&](const std::string& failure) {
                    if (!failure.empty())
                      throw Error("cannot decode {}: {}", source.path().string(), failure);
                  }});
    pool.run();
  }
  const Json record = store.get(key).value_or(Json());
  return {Size::parse(text(record, "size")),
          record.at("frame_rate"),
          record.at("frames"),
          record.at("pixel_format"),
          record.at("plugins"),
          record.at("warning"),
          record.at("rotated")};
}

void suit_to_methods(const Plan& plan, Sequence& sequence) {
  const auto has = [&](Task task) {
    return std::ranges::count(plan.methods, task, &Method::task) > 0;
  };
  const std::vector<Condition> conditions = plan.conditions(sequence, plan.methods.back().task);
  if (sequence.rate_is_assumed &&
      (has(Task::kManyTargets) || std::ranges::any_of(conditions, &Condition::encodes))) {
    sequence.warnings.push_back(fmt::format(
        "the source states no frame rate, so bit rates and bytetrack assume {} frames/s; set --fps",
        sequence.frame_rate));
  }
  if (has(Task::kManyTargets) || has(Task::kSingleTarget)) sequence.require_ids();
  if (!has(Task::kSingleTarget)) return;

  std::set<int> named_people;
  for (const Method& method : plan.methods) {
    if (method.target) named_people.insert(*method.target);
    for (const Condition& condition : conditions) {
      if (!method.has_box || condition.frames->examined.front() == sequence.frames.selection.first)
        continue;
      throw Error(
          "the box of {} is for frame {}, which {} leaves out; start --frames at 1, or follow a "
          "labelled person",
          method.name, sequence.frames.selection.first, condition.name());
    }
  }
  sequence.sample_for_trackers(named_people);
}

}  // namespace

Plan make_plan(const StudyRequest& request, const Store& store) {
  if (!request.truths.empty() && request.truths.size() != request.sources.size()) {
    throw Error(
        "there are {} sources and {} label files; give one --truth for each source, in their order",
        request.sources.size(), request.truths.size());
  }
  const char* const usual_recipe =
      request.detectors.empty() && !request.trackers.empty() ? "dvsd" : "dsurvd";
  Plan plan{.recipe = load_recipe(request.recipe.empty() ? usual_recipe : request.recipe),
            .methods = parse_methods(request.detectors, request.trackers, request.timeout_seconds),
            .options = request.scoring,
            .versions = current_versions()};
  for (size_t i = 0; i < request.sources.size(); ++i) {
    Source source(request.sources[i]);
    const auto same_name = [&](const Sequence& other) {
      return other.source.name() == source.name();
    };
    if (std::ranges::any_of(plan.sequences, same_name))
      throw Error("two sources are called {}; rename or link one", source.name());
    const fs::path labels = request.truths.empty() ? source.labels() : fs::path(request.truths[i]);
    if (labels.empty())
      throw Error(
          "{} has no gt/gt.txt, groundtruth_rect.txt or gt.txt; give its labels with --truth",
          source.path().string());
    Truth truth(labels, request.scoring.frame_offset);

    const int last_frame = request.scoring.range.value_or(FrameSelection{}).last;
    std::string checksum = source.checksum(last_frame);
    const auto probe_as = [&](const char* way) {
      const Json inputs{{"probe", checksum},
                        {"way", way},
                        {"last_frame", last_frame},
                        {"versions", plan.versions}};
      return probe_once(source, Store::key(inputs), last_frame, request, store);
    };
    Probe probe = probe_as("stored");
    if (source.is_video() && probe.rotated) {
      source.turn_upright();
      probe = probe_as("upright");
    }
    load_plugins({probe.plugins.begin(), probe.plugins.end()});
    plan.sequences.emplace_back(std::move(source), std::move(checksum), std::move(truth),
                                std::move(probe), request.scoring, request.fps);
    suit_to_methods(plan, plan.sequences.back());
  }
  return plan;
}

}  // namespace dsv
