#include "study/probe.h"

#include <set>

#include "gstcxx/introspect.h"
#include "gstcxx/meta_boxes.h"
#include "study/running_line.h"

namespace dsv {
namespace {

// A gap in time is the recording's own, unless the decoder was given frames for it.
void require_no_loss(const std::set<GstClockTime>& coded, const std::vector<GstClockTime>& decoded,
                     double frame_rate) {
  if (frame_rate <= 0) return;
  const auto margin = static_cast<GstClockTime>(0.75 * GST_SECOND / frame_rate);
  for (size_t frame = 1; frame < decoded.size(); ++frame) {
    if (!GST_CLOCK_TIME_IS_VALID(decoded[frame - 1]) || !GST_CLOCK_TIME_IS_VALID(decoded[frame]))
      continue;
    const auto next = coded.upper_bound(decoded[frame - 1] + margin);
    if (next == coded.end() || *next + margin >= decoded[frame]) continue;
    throw Error(
        "frames after frame {0} are damaged, so later labels would land on the wrong frames. Keep "
        "to --frames {0}, or use the copy that was labelled",
        frame);
  }
}

}  // namespace

Probe probe_source(const Source& source, int last_frame, const ProcessPool::Heartbeat& heartbeat) {
  Probe probe;
  std::set<GstClockTime> coded_times;
  std::vector<GstClockTime> decoded_times;
  // Images can be counted without decoding them.
  RunningLine run(source.decode({.last = source.is_video() ? last_frame : 1})
                      .then("dsvscore")
                      .set("name", "count")
                      .then(named_sink("end")));
  run.watch_decoder([&](GstBuffer* packet) {
    const GstClockTime time =
        GST_BUFFER_PTS_IS_VALID(packet) ? GST_BUFFER_PTS(packet) : GST_BUFFER_DTS(packet);
    if (GST_CLOCK_TIME_IS_VALID(time)) coded_times.insert(time);
  });
  run.watch("end", [&](GstBuffer* frame) {
    const GstDsvMeta* const meta = gst_buffer_get_dsv_meta(frame);
    probe.frames = gst_dsv_meta_get_frame(meta);
    probe.size = source_size(meta);
    if (decoded_times.empty()) probe.rotated = has_rotation_tag(run.input_of("end").get());
    decoded_times.push_back(GST_BUFFER_PTS(frame));
    heartbeat(0);
  });
  run.play_to_end();

  const SampleRef sample = run.last_sample("end");
  const GstStructure* const caps = gst_caps_get_structure(gst_sample_get_caps(sample.get()), 0);
  int numerator = 0;
  int denominator = 1;
  gst_structure_get_fraction(caps, "framerate", &numerator, &denominator);
  probe.frame_rate = static_cast<double>(numerator) / denominator;
  probe.pixel_format = gst_structure_get_string(caps, "format");
  probe.plugins = run.plugins();
  const StructurePtr stats = run.stats("count");
  if (const char* warning = gst_structure_get_string(stats.get(), "warning"))
    probe.warning = warning;
  run.stop();

  require_no_loss(coded_times, decoded_times, probe.frame_rate);
  if (!source.is_video())
    probe.frames = static_cast<int>(std::min<size_t>(source.files().size(), last_frame));
  return probe;
}

}  // namespace dsv
