#include "compress/codec_loop.h"

#include <array>
#include <utility>

#include "dsv/support/lookup.h"
#include "gstcxx/introspect.h"

namespace dsv {
namespace {

// Completes an option string. Left alone, x264enc would put key frames 10 s apart, not x264's 250
// frames.
std::string structure_options(const CodingSettings& settings) {
  constexpr int kDefaultKeyint = 250;
  return fmt::format("{} key-int-max={}",
                     settings.bframes != CodingSettings::kUnset
                         ? fmt::format(":bframes={}", settings.bframes)
                         : "",
                     settings.keyint > 0 ? settings.keyint : kDefaultKeyint);
}

// One thread, since the count changes the pixels. x264enc's own quantizer stops at 50 and gives
// key frames less; pinning the range holds every frame to the QP, up to 69.
std::string x264_line(const CodingSettings& settings) {
  std::string control =
      fmt::format("pass=cbr bitrate={} option-string=threads=1", settings.bitrate);
  if (settings.qp == 0) control = "pass=quant quantizer=0 option-string=threads=1";
  if (settings.qp > 0) {
    control = fmt::format(
        "pass=qual mb-tree=false vbv-buf-capacity=0 option-string=aq-mode=0:qpmin={0}:qpmax={0}",
        settings.qp);
  }
  return fmt::format(
      "x264enc name=encoder threads=1 {}{} ! video/x-h264,stream-format=byte-stream ! avdec_h264 "
      "max-threads=1",
      control, structure_options(settings));
}

std::string x265_line(const CodingSettings& settings) {
  const std::string control =
      settings.qp != CodingSettings::kUnset
          ? fmt::format("qp={} option-string=ipratio=1:pbratio=1", settings.qp)
          : fmt::format("bitrate={0} option-string=vbv-maxrate={0}:vbv-bufsize={0}",
                        settings.bitrate);
  return fmt::format(
      "x265enc name=encoder log-level=none tune=psnr {}:pools=none:frame-threads=1:info=0{} ! "
      "avdec_h265 max-threads=1",
      control, structure_options(settings));
}

struct Codec {
  std::string_view name;
  int highest_qp;
  int least_side;
  std::string (*launch_line)(const CodingSettings&);
};

const Codec& codec_of(const CodingSettings& settings) {
  static constexpr std::array kCodecs{Codec{"h264", 69, 16, x264_line},
                                      Codec{"h265", 51, 64, x265_line}};
  return find_by_name(kCodecs, settings.codec, "codec");
}

gboolean answer_query(GstPad* pad, GstObject* parent, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    gst_query_set_latency(query, TRUE, 0, GST_CLOCK_TIME_NONE);
    return TRUE;
  }
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    return TRUE;
  }
  return gst_pad_query_default(pad, parent, query);
}

gboolean accept_event(GstPad* /*pad*/, GstObject* /*parent*/, GstEvent* event) {
  gst_event_unref(event);
  return TRUE;
}

}  // namespace

void CodingSettings::check() const {
  const Codec& chosen = codec_of(*this);
  if (qp != kUnset && bitrate > 0) throw Error("set either qp or bitrate, not both");
  if (qp > chosen.highest_qp)
    throw Error("qp={} is outside 0 to {} for {}", qp, chosen.highest_qp, codec);
}

CodecLoop::CodecLoop(const CodingSettings& settings, const GstVideoInfo& stream)
    : settings_(settings), format_(stream, codec_of(settings).least_side), bus_(gst_bus_new()) {
  settings.check();
  ErrorSlot error;
  codecs_ = sink_floating(gst_parse_bin_from_description(
      codec_of(settings).launch_line(settings).c_str(), TRUE, error.out()));
  if (error) {
    throw Error("cannot code {}: {}. It needs GStreamer's ugly, bad and libav plugins",
                settings.codec, error.message());
  }
  gst_element_set_bus(codecs_.get(), bus_.get());
  attach_pads();
  gst_element_set_state(codecs_.get(), GST_STATE_PLAYING);

  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  const CapsRef caps(gst_video_info_to_caps(&format_.coded_info()));
  gst_pad_push_event(feed_.get(), gst_event_new_stream_start("dsvcompress"));
  gst_pad_push_event(feed_.get(), gst_event_new_caps(caps.get()));
  gst_pad_push_event(feed_.get(), gst_event_new_segment(&segment));
}

CodecLoop::~CodecLoop() {
  // Messages left on the bus would keep alive the elements that hold it.
  gst_bus_set_flushing(bus_.get(), TRUE);
  gst_element_set_state(codecs_.get(), GST_STATE_NULL);
}

void CodecLoop::attach_pads() {
  feed_ = sink_floating(gst_pad_new("feed", GST_PAD_SRC));
  outlet_ = sink_floating(gst_pad_new("outlet", GST_PAD_SINK));
  const auto take_frame = [](GstPad* pad, GstObject* /*parent*/, GstBuffer* frame) noexcept {
    static_cast<CodecLoop*>(pad->chaindata)->decoded_.emplace_back(frame);
    return GST_FLOW_OK;
  };
  gst_pad_set_chain_function_full(outlet_.get(), take_frame, this, nullptr);
  for (GstPad* pad : {feed_.get(), outlet_.get()}) {
    gst_pad_set_query_function_full(pad, answer_query, nullptr, nullptr);
    gst_pad_set_event_function_full(pad, accept_event, nullptr, nullptr);
    gst_pad_set_active(pad, TRUE);
  }
  const auto pad_of = [](GstElement* element, const char* name) {
    return ObjectRef<GstPad>(gst_element_get_static_pad(element, name));
  };
  gst_pad_link_full(feed_.get(), pad_of(codecs_.get(), "sink").get(), GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full(pad_of(codecs_.get(), "src").get(), outlet_.get(), GST_PAD_LINK_CHECK_NOTHING);

  const auto weigh = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) noexcept {
    GstBuffer* const packet = GST_PAD_PROBE_INFO_BUFFER(info);
    static_cast<CodecLoop*>(self)->coded_bytes_[GST_BUFFER_PTS(packet)] +=
        gst_buffer_get_size(packet);
    return GST_PAD_PROBE_OK;
  };
  const ObjectRef<GstElement> encoder(gst_bin_get_by_name(GST_BIN(codecs_.get()), "encoder"));
  gst_pad_add_probe(pad_of(encoder.get(), "src").get(), GST_PAD_PROBE_TYPE_BUFFER, weigh, this,
                    nullptr);
}

std::vector<CodecLoop::Result> CodecLoop::push(GstBuffer* frame) {
  // The codecs get steady timestamps of their own, since the stream's may be missing or all alike.
  BufferRef coded = format_.to_coded(frame);
  GST_BUFFER_PTS(coded.get()) = time_of(frames_in_++);
  GST_BUFFER_DURATION(coded.get()) = time_of(frames_in_) - GST_BUFFER_PTS(coded.get());

  // Holding the frame itself could starve a camera's pool.
  BufferRef empty(gst_buffer_new());
  gst_buffer_copy_into(empty.get(), frame, GST_BUFFER_COPY_METADATA, 0, -1);
  while (GstVideoMeta* layout = gst_buffer_get_video_meta(empty.get()))
    gst_buffer_remove_meta(empty.get(), &layout->meta);
  pending_.push_back(std::move(empty));

  if (gst_pad_push(feed_.get(), coded.release()) != GST_FLOW_OK) fail();
  std::vector<Result> results = collect_results();
  if (!results.empty())
    most_pending_ = std::max(most_pending_, pending_.size() + results.size() - 1);
  return results;
}

std::vector<CodecLoop::Result> CodecLoop::drain() {
  gst_pad_push_event(feed_.get(), gst_event_new_eos());
  std::vector<Result> results = collect_results();
  if (!pending_.empty()) fail();
  return results;
}

std::vector<CodecLoop::Result> CodecLoop::collect_results() {
  std::vector<Result> results;
  for (BufferRef& decoded : std::exchange(decoded_, {})) {
    if (pending_.empty() || coded_bytes_.empty()) fail();
    format_.from_coded(decoded.get(), pending_.front().get());
    decoded.reset();
    results.push_back({std::move(pending_.front()), coded_bytes_.begin()->second});
    pending_.pop_front();
    coded_bytes_.erase(coded_bytes_.begin());
  }
  // Nobody else reads this bus, so its messages would pile up.
  if (const MessageRef error{gst_bus_pop_filtered(bus_.get(), GST_MESSAGE_ERROR)}) {
    throw Error("coding {} failed: {}", settings_.codec, error_text(error.get()));
  }
  return results;
}

// The decoder does not report what its reordering adds, so the frames inside are counted too.
GstClockTime CodecLoop::latency() const {
  const QueryRef query(gst_query_new_latency());
  GstClockTime reported = 0;
  if (gst_pad_peer_query(outlet_.get(), query.get()) != FALSE) {
    gst_query_parse_latency(query.get(), nullptr, &reported, nullptr);
  }
  return std::max(reported, time_of(most_pending_));
}

GstClockTime CodecLoop::time_of(uint64_t frames) const {
  const GstVideoInfo& info = format_.coded_info();
  return gst_util_uint64_scale(frames, info.fps_d * GST_SECOND, info.fps_n);
}

void CodecLoop::fail() const {
  const MessageRef error(gst_bus_pop_filtered(bus_.get(), GST_MESSAGE_ERROR));
  throw Error("coding {} frames as {} failed: {}", size_of(format_.coded_info()).text(),
              settings_.codec, error ? error_text(error.get()) : "frames were refused or lost");
}

}  // namespace dsv
