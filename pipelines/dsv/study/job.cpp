#include "study/job.h"

#include "gstcxx/meta_boxes.h"
#include "study/running_line.h"

namespace dsv {
namespace {

constexpr int kWidestSample = 800;

Launch sample_branch(const Sequence& sequence) {
  const Size frame = sequence.probe.size;
  const int width = std::clamp(frame.width, 16, kWidestSample);
  return Launch()
      .then("dsvselect")
      .set("frames", fmt::format("{0}:{0}", sequence.sample_frame))
      .then("dsvrgb")
      .then(scale_to({width, std::max(16, width * frame.height / frame.width)}))
      .then("jpegenc")
      .set("quality", 80)
      .then(named_sink("sample"));
}

Json read_measures(const StructurePtr& stats) {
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
                    .then(named_sink(fmt::format("method{}", i))));
  }

  struct Seen {
    std::vector<int> frames;
    float smallest_height = 0;
  };
  std::vector<Seen> seen(methods.size());
  RunningLine run(line);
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
  std::vector<int> decoded;
  run.watch("frames", [&](GstBuffer* frame) {
    decoded.push_back(gst_dsv_meta_get_frame(gst_buffer_get_dsv_meta(frame)));
  });
  const std::vector<std::string> warnings = run.play_to_end();
  sequence.source.require_unchanged();

  const std::string measures_key = plan.measures_key(condition);
  write_picture(run.last_sample("sample").get(), store.attachment(measures_key, Store::kPicture));
  store.put(measures_key,
            {{"sequence", sequence.source.name()},
             {"condition", condition.name()},
             {"measures", read_measures(run.stats("measure"))}},
            Store::kPicture);
  for (size_t i = 0; i < methods.size(); ++i) {
    methods[i]->provenance.require_unchanged();
    const auto lost = std::ranges::mismatch(sequence.examined, seen[i].frames).in1;
    if (lost != sequence.examined.end()) {
      if (std::ranges::count(decoded, *lost) > 0)
        throw Error("the fragment drops or repeats frames; frame {} did not come in turn", *lost);
      throw Error("frame {} cannot be decoded from {}", *lost,
                  sequence.source.file_of(*lost).string());
    }
    store.put(plan.cell_key(condition, *methods[i]),
              {{"sequence", sequence.source.name()},
               {"condition", condition.name()},
               {"method", methods[i]->spec},
               {"smallest_height", seen[i].smallest_height},
               {"warnings", warnings}},
              Store::kBoxes);
  }
}

}  // namespace dsv
