#include "study/job.h"

#include "gstcxx/meta_boxes.h"
#include "study/running_line.h"

namespace dsv {
namespace {

constexpr int kWidestSample = 800;

Launch sample_branch(const Condition& condition) {
  const Size frame = condition.sequence->probe.size;
  const int width = std::clamp(frame.width, 16, kWidestSample);
  return Launch()
      .then("dsvselect")
      .set("frames", fmt::format("{0}:{0}", condition.frames->sample_frame))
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

Launch export_boxes(const Store& store, const WorkCell& cell) {
  return Launch()
      .then("dsvexport")
      .set("location", fs::absolute(store.attachment(cell.key, Store::kBoxes)).string());
}

std::string detector_name(size_t cell) { return fmt::format("detector{}", cell); }
std::string tracker_name(size_t cell) { return fmt::format("tracker{}", cell); }

Json warnings_of(const std::vector<std::string>& elements,
                 const std::vector<RunningLine::Warning>& all) {
  constexpr size_t kMostKept = 20;
  Json texts = Json::array();
  for (const auto& [element, text] : all) {
    if (std::ranges::count(elements, element) > 0 && texts.size() < kMostKept)
      texts.push_back(text);
  }
  return texts;
}

// What came out of a method, besides its boxes.
struct Seen {
  std::vector<int> frames;
  float smallest_height = 0;
  std::map<int, Json> targets;  // By id.

  void add(const GstDsvMeta* meta) {
    frames.push_back(gst_dsv_meta_get_frame(meta));
    smallest_height = gst_dsv_meta_get_smallest_height(meta);
    for (const GstDsvTarget& target : get_targets(meta)) {
      Json& span = targets[target.id];
      if (span.is_null())
        span = {{"id", target.id},
                {"from_truth", target.from_truth != FALSE},
                {"first", frames.back()}};
      span["last"] = frames.back();
    }
  }

  Json target_list() const {
    Json list = Json::array();
    for (const auto& [id, span] : targets) list.push_back(span);
    return list;
  }
};

}  // namespace

void run_work(const Plan& plan, const Work& work, const Store& store,
              const ProcessPool::Heartbeat& heartbeat) {
  const Condition& condition = work.condition;
  const std::vector<WorkCell>& cells = work.cells;
  const Sequence& sequence = *condition.sequence;
  const std::vector<int>& examined = condition.frames->examined;
  Launch line = sequence.source.decode(condition.decoded()).then(condition.distort());
  line.then("dsvscore")
      .set("name", "measure")
      .then("tee")
      .set("name", "frames")
      .then(sample_branch(condition));
  for (size_t i = 0; i < cells.size(); ++i) {
    Launch branch = Plan::detection_line(condition, *cells[i].method);
    if (!branch.empty()) branch.set("name", detector_name(i));
    if (cells[i].along) branch.then(export_boxes(store, cells[i].along->cells.front()));
    if (!cells[i].method->tracker.empty())
      branch.then(plan.tracking_line(sequence, *cells[i].method)).set("name", tracker_name(i));
    branch.then(export_boxes(store, cells[i]));
    line.branch("frames", branch.then(named_sink(fmt::format("method{}", i))));
  }

  std::vector<Seen> seen(cells.size());
  RunningLine run(line);
  run.watch("select", [&](GstBuffer* /*frame*/) { heartbeat(0); });
  for (size_t i = 0; i < cells.size(); ++i) {
    run.watch(fmt::format("method{}", i), [&, i](GstBuffer* frame) {
      seen[i].add(gst_buffer_get_dsv_meta(frame));
      heartbeat(static_cast<float>(seen[i].frames.size()) / static_cast<float>(examined.size()));
    });
  }
  std::vector<int> decoded;
  run.watch("frames", [&](GstBuffer* frame) {
    decoded.push_back(gst_dsv_meta_get_frame(gst_buffer_get_dsv_meta(frame)));
  });
  const std::vector<RunningLine::Warning> warnings = run.play_to_end();
  sequence.source.require_unchanged();

  const std::string measures_key = plan.measures_key(condition);
  write_picture(run.last_sample("sample").get(), store.attachment(measures_key, Store::kPicture));
  store.put(measures_key,
            {{"sequence", sequence.source.name()},
             {"condition", condition.name()},
             {"measures", read_measures(run.stats("measure"))}},
            Store::kPicture);
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i].method->provenance.require_unchanged();
    const auto lost = std::ranges::mismatch(examined, seen[i].frames).in1;
    if (lost != examined.end()) {
      if (std::ranges::count(decoded, *lost) > 0)
        throw Error("the fragment drops or repeats frames; frame {} did not come in turn", *lost);
      throw Error("frame {} cannot be decoded from {}", *lost,
                  sequence.source.file_of(*lost).string());
    }
    const auto put = [&](const WorkCell& cell, const std::vector<std::string>& elements) {
      store.put(cell.key,
                {{"sequence", sequence.source.name()},
                 {"condition", condition.name()},
                 {"method", cell.method->spec},
                 {"smallest_height", seen[i].smallest_height},
                 {"targets", seen[i].target_list()},
                 {"warnings", warnings_of(elements, warnings)}},
                Store::kBoxes);
    };
    if (cells[i].along) put(cells[i].along->cells.front(), {detector_name(i)});
    put(cells[i], {detector_name(i), tracker_name(i)});
  }
}

}  // namespace dsv
