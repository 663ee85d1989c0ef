#include <cmath>
#include <span>

#include "common/marker.h"
#include "common/property.h"
#include "compress/codec_loop.h"
#include "elements.h"

namespace dsv {
namespace {

std::vector<Property> properties() {
  return {
      property(
          &CodingSettings::qp,
          {"qp", "The quantiser of every frame: 0 to 69 for H.264, 0 to 51 for H.265; -1 for none",
           Applies::kAtOnce},
          {CodingSettings::kUnset, 69}),
      property(&CodingSettings::bitrate,
               {"bitrate", "In kbit/s, in place of qp; 0 for none", Applies::kAtOnce},
               {0, 100'000}),
      property(&CodingSettings::codec, {"codec", "h264 or h265", Applies::kAtOnce}),
      property(&CodingSettings::keyint,
               {"keyint", "The most frames from one key frame to the next; 0 for the encoder's 250",
                Applies::kAtOnce},
               {0, 100'000}),
      property(
          &CodingSettings::bframes,
          {"bframes", "The most B-frames in a row; -1 for the encoder's own", Applies::kAtOnce},
          {CodingSettings::kUnset, 16}),
  };
}

// The encoders cannot change their QP, so new settings drain the loop and start another.
class Compress : public Element, public HasSettings<CodingSettings> {
 public:
  explicit Compress(GstElement* element)
      : Element(element), sink_(add_pad("sink")), source_(add_pad("src")) {
    gst_pad_set_chain_function_full(sink_, chain, nullptr, nullptr);
    gst_pad_set_event_function_full(sink_, sink_event, nullptr, nullptr);
    gst_pad_set_query_function_full(sink_, sink_query, nullptr, nullptr);
    gst_pad_set_query_function_full(source_, source_query, nullptr, nullptr);
  }

  static void connect(GstElementClass* klass) { klass->change_state = change_state; }

 private:
  GstPad* add_pad(const char* name) {
    GstPad* const pad = gst_pad_new_from_template(gst_element_get_pad_template(gst(), name), name);
    GST_PAD_SET_PROXY_CAPS(pad);
    gst_element_add_pad(gst(), pad);
    return pad;
  }

  static GstStateChangeReturn change_state(GstElement* element, GstStateChange change) {
    auto& self = of<Compress>(element);
    if (change == GST_STATE_CHANGE_READY_TO_PAUSED && !self.guarded([&] { self.start(); })) {
      return GST_STATE_CHANGE_FAILURE;
    }
    const auto result =
        GST_ELEMENT_CLASS(g_type_class_peek(GST_TYPE_ELEMENT))->change_state(element, change);
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY) self.loop_.reset();
    return result;
  }

  static GstFlowReturn chain(GstPad* /*pad*/, GstObject* element, GstBuffer* buffer) {
    auto& self = of<Compress>(element);
    BufferRef frame(gst_buffer_make_writable(buffer));
    GstFlowReturn flow = GST_FLOW_ERROR;
    if (!self.guarded([&] { flow = self.process(std::move(frame)); })) self.loop_.reset();
    return flow;
  }

  static gboolean sink_event(GstPad* pad, GstObject* element, GstEvent* event) {
    auto& self = of<Compress>(element);
    if (self.guarded([&] { self.prepare_for(event); }))
      return gst_pad_event_default(pad, element, event);
    gst_event_unref(event);
    return FALSE;
  }

  // Frames are read here and not passed on, so downstream's pools are no use upstream.
  static gboolean sink_query(GstPad* pad, GstObject* element, GstQuery* query) {
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) return FALSE;
    return gst_pad_query_default(pad, element, query);
  }

  static gboolean source_query(GstPad* pad, GstObject* element, GstQuery* query) {
    if (gst_pad_query_default(pad, element, query) == FALSE) return FALSE;
    if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY) return TRUE;
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    const GstClockTime own = of<Compress>(element).latency_;
    gst_query_set_latency(query, live, least + own,
                          GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
    return TRUE;
  }

  void start() {
    throw_if_refused();
    settings().check();
    marker_ = {};
    totals_ = std::make_shared<CodingTotals>();
  }

  void prepare_for(GstEvent* event) {
    switch (GST_EVENT_TYPE(event)) {
      case GST_EVENT_FLUSH_STOP:
        loop_.reset();
        break;
      case GST_EVENT_CAPS: {
        GstCaps* caps = nullptr;
        gst_event_parse_caps(event, &caps);
        const GstVideoInfo info = video_info(caps);
        if (loop_ && gst_video_info_is_equal(&info, &info_) == FALSE) drain();
        info_ = info;
        break;
      }
      case GST_EVENT_SEGMENT: {
        const GstSegment* segment = nullptr;
        gst_event_parse_segment(event, &segment);
        if (gst_segment_is_equal(segment, &marker_.segment()) == FALSE) drain();
        break;
      }
      case GST_EVENT_STREAM_START:
      case GST_EVENT_SEGMENT_DONE:
      case GST_EVENT_EOS:
        drain();
        break;
      default:
        break;
    }
    marker_.observe(event);
  }

  GstFlowReturn process(BufferRef frame) {
    if (info_.finfo == nullptr) return GST_FLOW_NOT_NEGOTIATED;
    sync_controls(marker_.segment(), frame.get());
    throw_if_refused();
    marker_.mark(sink_, frame.get(), info_);
    const CodingSettings now = settings();
    if (loop_ && loop_->settings() != now) {
      if (const GstFlowReturn flow = drain(); flow != GST_FLOW_OK) return flow;
    }
    if (now.neutral()) {
      announce_latency(0);
      return gst_pad_push(source_, frame.release());
    }
    if (!loop_) loop_ = std::make_unique<CodecLoop>(now, info_);
    auto results = loop_->push(frame.get());
    announce_latency(loop_->latency());
    return send(results);
  }

  void announce_latency(GstClockTime latency) {
    if (latency_.exchange(latency) == latency) return;
    gst_element_post_message(gst(), gst_message_new_latency(GST_OBJECT(gst())));
  }

  GstFlowReturn drain() {
    const std::unique_ptr<CodecLoop> loop = std::move(loop_);
    if (!loop) return GST_FLOW_OK;
    auto results = loop->drain();
    return send(results);
  }

  GstFlowReturn send(std::span<CodecLoop::Result> results) {
    for (auto& [frame, coded_bytes] : results) {
      totals_->bytes += coded_bytes;
      totals_->seconds += seconds_of(frame.get());
      trail_of(frame.get()).coding = totals_;
      gst_dsv_meta_set_coded_size(gst_buffer_get_dsv_meta(frame.get()), coded_bytes);
      if (const GstFlowReturn flow = gst_pad_push(source_, frame.release()); flow != GST_FLOW_OK)
        return flow;
    }
    return GST_FLOW_OK;
  }

  double seconds_of(const GstBuffer* frame) const {
    if (info_.fps_n > 0) return static_cast<double>(info_.fps_d) / info_.fps_n;
    return GST_BUFFER_DURATION_IS_VALID(frame)
               ? static_cast<double>(GST_BUFFER_DURATION(frame)) / GST_SECOND
               : NAN;
  }

  GstPad* sink_;
  GstPad* source_;
  std::atomic<GstClockTime> latency_ = 0;

  // Under the sink pad's stream lock.
  GstVideoInfo info_{};
  Marker marker_;
  std::unique_ptr<CodecLoop> loop_;
  std::shared_ptr<CodingTotals> totals_;
};

}  // namespace

ElementType compress_element() {
  return {.name = "dsvcompress",
          .title = "Compression",
          .classification = "Filter/Effect/Video",
          .description = "Encodes and decodes again, keeping timestamps and measuring the bit rate",
          .base = {gst_element_get_type, Compress::connect},
          .sink_caps = kPixelCaps,
          .create = create<Compress>,
          .properties = properties};
}

}  // namespace dsv
