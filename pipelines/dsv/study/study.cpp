#include "study/study.h"

#include <set>

#include "study/job.h"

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

class Scheduler {
 public:
  Scheduler(const Plan& plan, const StudyRequest& request, const Store& store)
      : plan_(plan),
        force_(request.force),
        store_(store),
        pool_(request.jobs, request.timeout_seconds) {}

  Failures run(const std::function<void(const Progress&)>& on_progress) {
    std::vector<Work> all;
    for (const Sequence& sequence : plan_.sequences) {
      for (const Condition& condition : conditions_of(sequence, plan_.recipe))
        plan_work(condition, all);
    }
    progress_.ended = progress_.reused;
    on_progress(progress_);
    // First those that must take turns, then the longest, so that no core is left alone at the end.
    std::ranges::stable_sort(all, std::greater(), [](const Work& work) {
      return std::pair(work.methods.size() == 1 && work.methods[0]->copies > 0, weight(work));
    });
    for (const Work& work : all) submit(work);
    pool_.run([&](double share) {
      progress_.share_of_work = share;
      on_progress(progress_);
    });
    return failures_;
  }

 private:
  struct Work {
    Condition condition;
    std::vector<const Method*> methods;
  };

  // In units of one detection on one frame; only the time left depends on how true these are.
  static double weight(const Work& work) {
    const FrameSelection frames = work.condition.decoded();
    const double per_frame = work.condition.encodes() ? 0.5 : 0.02;
    return static_cast<double>(work.condition.sequence->examined.size() * work.methods.size()) +
           per_frame * (frames.last - frames.first + 1);
  }

  bool stored(const Condition& condition, const Method& method) const {
    return store_.get(plan_.cell_key(condition, method), Store::kBoxes).has_value();
  }

  // Two conditions or two methods can be the same work; it is done once.
  void plan_work(const Condition& condition, std::vector<Work>& all) {
    const size_t planned_before = all.size();
    Work work{condition};
    for (const Method& method : plan_.methods) {
      if (!planned_.insert(plan_.cell_key(condition, method)).second) continue;
      ++progress_.cells;
      if (!force_ && stored(condition, method)) {
        ++progress_.reused;
      } else if (method.needs_own_job()) {
        all.push_back({condition, {&method}});
      } else {
        work.methods.push_back(&method);
      }
    }
    const std::string measures = plan_.measures_key(condition);
    const bool unmeasured =
        planned_.insert(measures).second && !store_.get(measures, Store::kPicture);
    // Any job of the condition measures it.
    if ((unmeasured && all.size() == planned_before) || !work.methods.empty()) all.push_back(work);
  }

  void submit(const Work& work) {
    ProcessPool::Job job{.work =
                             [=, this](const ProcessPool::Heartbeat& heartbeat) {
                               run_condition(plan_, work.condition, work.methods, store_,
                                             heartbeat);
                             },
                         .on_end = [=, this](const std::string& failure) { settle(work, failure); },
                         .weight = weight(work)};
    if (work.methods.size() == 1) {
      // A program's own timeout comes first, since that error has its stderr.
      constexpr double kGraceSeconds = 10;
      const Method& method = *work.methods[0];
      job.group = method.name;
      job.copies = method.copies;
      if (method.patience_seconds > 0)
        job.least_timeout_seconds = method.patience_seconds + kGraceSeconds;
    }
    pool_.add(std::move(job));
  }

  // One method can take the others down with it, so after a failure each gets a job of its own.
  void settle(const Work& work, const std::string& failure) {
    if (!failure.empty() && work.methods.empty())
      failures_[plan_.measures_key(work.condition)] = failure;
    for (const Method* method : work.methods) {
      const bool done = failure.empty() || (!force_ && stored(work.condition, *method));
      if (!done && work.methods.size() > 1) {
        submit({work.condition, {method}});
        continue;
      }
      if (!done) failures_[plan_.cell_key(work.condition, *method)] = failure;
      ++progress_.ended;
    }
  }

  const Plan& plan_;
  bool force_;
  const Store& store_;
  ProcessPool pool_;
  std::set<std::string> planned_;
  Progress progress_;
  Failures failures_;
};

}  // namespace

Plan make_plan(const StudyRequest& request, const Store& store) {
  if (!request.truths.empty() && request.truths.size() != request.sources.size()) {
    throw Error(
        "there are {} sources and {} label files; give one --truth for each source, in their order",
        request.sources.size(), request.truths.size());
  }
  Plan plan{.recipe = load_recipe(request.recipe),
            .methods = parse_methods(request.detectors, request.timeout_seconds),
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
      throw Error("{} has no gt/gt.txt; give its labels with --truth", source.path().string());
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
  }
  return plan;
}

Failures compute_cells(const Plan& plan, const StudyRequest& request, const Store& store,
                       const std::function<void(const Progress&)>& on_progress) {
  return Scheduler(plan, request, store).run(on_progress);
}

}  // namespace dsv
