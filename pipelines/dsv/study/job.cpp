#include "study/job.h"

#include <list>
#include <set>

#include "gstcxx/introspect.h"
#include "gstcxx/meta_boxes.h"

namespace dsv {
namespace {

constexpr int kWidestSample = 800;

// A pipeline that lives as long as its process.
class Run {
 public:
  explicit Run(const Launch& line) : pipeline_(line.build()) {
    // A job gets one core. Decoders' threads would only compete with other jobs.
    void (*const on_added)(GstBin*, GstBin*, GstElement*) = [](GstBin*, GstBin*,
                                                               GstElement* added) {
      if (factory_name(added).starts_with("avdec_") &&
          find_property(added, "max-threads") != nullptr) {
        g_object_set(added, "max-threads", 1, nullptr);
      }
    };
    g_signal_connect(pipeline_.get(), "deep-element-added", G_CALLBACK(on_added), nullptr);
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  ObjectRef<GstElement> element(const std::string& name) const {
    return ObjectRef<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline_.get()), name.c_str()));
  }

  // Calls `watcher` for each buffer that enters the element.
  void watch(const std::string& name, std::function<void(GstBuffer*)> watcher) {
    const auto call = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer data) noexcept {
      (*static_cast<std::function<void(GstBuffer*)>*>(data))(GST_PAD_PROBE_INFO_BUFFER(info));
      return GST_PAD_PROBE_OK;
    };
    const ObjectRef<GstPad> pad(gst_element_get_static_pad(element(name).get(), "sink"));
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, call,
                      &watchers_.emplace_back(std::move(watcher)), nullptr);
  }

  void play_to_end() const {
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
    const ObjectRef<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    const MessageRef end(gst_bus_timed_pop_filtered(
        bus.get(), GST_CLOCK_TIME_NONE,
        static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
    if (GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_ERROR) throw Error("{}", error_text(end.get()));
  }

  SampleRef last_sample(const std::string& sink) const {
    SampleRef sample(get_property<GstSample*>(element(sink).get(), "last-sample"));
    if (!sample) throw Error("no frame was decoded");
    return sample;
  }

  std::vector<std::string> plugins() const {
    std::set<std::string> names;
    for (const auto& member :
         collect<GstElement>(gst_bin_iterate_recurse(GST_BIN(pipeline_.get())))) {
      GstElementFactory* const factory = gst_element_get_factory(member.get());
      const gchar* name = factory != nullptr
                              ? gst_plugin_feature_get_plugin_name(GST_PLUGIN_FEATURE(factory))
                              : nullptr;
      if (name != nullptr) names.insert(name);
    }
    return {names.begin(), names.end()};
  }

 private:
  ObjectRef<GstElement> pipeline_;
  std::list<std::function<void(GstBuffer*)>> watchers_;
};

// With no queues, all branches run on one thread, so no sink may wait for the others.
Launch sink(const std::string& name) {
  return Launch().then("fakesink").set("name", name).set("async", false);
}

Launch sample_branch(const Sequence& sequence) {
  const Size frame = sequence.probe.size;
  const int width = std::clamp(frame.width, 16, kWidestSample);
  return Launch()
      .then("dsvselect")
      .set("frames", fmt::format("{0}:{0}", sequence.sample_frame))
      .then("dsvrgb")
      .then("videoscale")
      .set("method", "bilinear2")
      .set("add-borders", false)
      .then(fmt::format("video/x-raw,width={},height={}", width,
                        std::max(16, width * frame.height / frame.width)))
      .then("jpegenc")
      .set("quality", 80)
      .then(sink("sample"));
}

Json read_measures(GstElement* score) {
  const StructurePtr stats(get_property<GstStructure*>(score, "stats"));
  Json measures = Json::object();
  for (const char* key : {"psnr", "psnr_rgb", "mean_level", "kbps"}) {
    double value = 0;
    if (gst_structure_get_double(stats.get(), key, &value) != FALSE) measures[key] = or_null(value);
  }
  return measures;
}

void write_picture(GstSample* sample, const fs::path& path) {
  GstBuffer* const buffer = gst_sample_get_buffer(sample);
  std::string bytes(gst_buffer_get_size(buffer), '\0');
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  write_file(path, bytes);
}

}  // namespace

Probe probe_source(const Source& source, int last_frame, const ProcessPool::Heartbeat& heartbeat) {
  Probe probe;
  // Images can be counted without decoding them.
  Run run(source.decode({.last = source.is_video() ? last_frame : 1})
              .then("dsvtruth")
              .then(sink("end")));
  run.watch("end", [&](GstBuffer* frame) {
    ++probe.frames;
    probe.size = source_size(gst_buffer_get_dsv_meta(frame));
    heartbeat(0);
  });
  run.play_to_end();
  if (!source.is_video())
    probe.frames = static_cast<int>(std::min<size_t>(source.files().size(), last_frame));

  const SampleRef sample = run.last_sample("end");
  const GstStructure* const caps = gst_caps_get_structure(gst_sample_get_caps(sample.get()), 0);
  int numerator = 0;
  int denominator = 1;
  gst_structure_get_fraction(caps, "framerate", &numerator, &denominator);
  probe.frame_rate = static_cast<double>(numerator) / denominator;
  probe.pixel_format = gst_structure_get_string(caps, "format");
  probe.plugins = run.plugins();
  return probe;
}

void run_condition(const Plan& plan, const Condition& condition,
                   const std::vector<const Method*>& methods, const Store& store,
                   const ProcessPool::Heartbeat& heartbeat) {
  const Sequence& sequence = *condition.sequence;
  Launch line = sequence.source.decode(condition.decoded()).then(condition.distort());
  line.then("dsvscore")
      .set("name", "measure")
      .then("tee")
      .set("name", "frames")
      .then(sample_branch(sequence));
  for (size_t i = 0; i < methods.size(); ++i) {
    const std::string key = plan.cell_key(condition, *methods[i]);
    line.branch("frames",
                Launch(methods[i]->elements)
                    .then("dsvexport")
                    .set("location", fs::absolute(store.attachment(key, Store::kBoxes)).string())
                    .then(sink(fmt::format("method{}", i))));
  }

  struct Seen {
    std::vector<int> frames;
    float smallest_height = 0;
  };
  std::vector<Seen> seen(methods.size());
  Run run(line);
  run.watch("select", [&](GstBuffer* /*frame*/) { heartbeat(0); });
  for (size_t i = 0; i < methods.size(); ++i) {
    run.watch(fmt::format("method{}", i), [&, i](GstBuffer* frame) {
      const GstDsvMeta* const meta = gst_buffer_get_dsv_meta(frame);
      seen[i].frames.push_back(gst_dsv_meta_get_frame(meta));
      seen[i].smallest_height = gst_dsv_meta_get_smallest_height(meta);
      heartbeat(static_cast<float>(seen[i].frames.size()) /
                static_cast<float>(sequence.examined.size()));
    });
  }
  run.play_to_end();
  sequence.source.require_unchanged();

  const std::string measures_key = plan.measures_key(condition);
  write_picture(run.last_sample("sample").get(), store.attachment(measures_key, Store::kPicture));
  store.put(measures_key,
            {{"sequence", sequence.source.name()},
             {"condition", condition.name()},
             {"measures", read_measures(run.element("measure").get())}},
            Store::kPicture);
  for (size_t i = 0; i < methods.size(); ++i) {
    if (seen[i].frames != sequence.examined) {
      throw Error("{} of the {} frames were decoded", seen[i].frames.size(),
                  sequence.examined.size());
    }
    store.put(plan.cell_key(condition, *methods[i]),
              {{"sequence", sequence.source.name()},
               {"condition", condition.name()},
               {"method", methods[i]->spec},
               {"smallest_height", seen[i].smallest_height}},
              Store::kBoxes);
  }
}

}  // namespace dsv
