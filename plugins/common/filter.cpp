#include "common/filter.h"

#include <utility>

namespace dsv {
namespace {

GstBaseTransformClass* parent_class() {
  return GST_BASE_TRANSFORM_CLASS(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

gboolean to_gboolean(bool value) { return value ? TRUE : FALSE; }

GstPadProbeReturn drop_qos(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*data*/) {
  return GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_QOS ? GST_PAD_PROBE_DROP
                                                                         : GST_PAD_PROBE_OK;
}

// A sink's offer to crop would send us frames with margins that are not picture.
gboolean propose_allocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
  const gboolean answered = parent_class()->propose_allocation(base, decided, query);
  guint index = 0;
  while (gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &index) != FALSE) {
    gst_query_remove_nth_allocation_meta(query, index);
  }
  return answered;
}

}  // namespace

const BaseClass Filter::kBase{gst_base_transform_get_type, Filter::connect};

void Filter::connect(GstElementClass* klass) {
  GstBaseTransformClass* const base_class = GST_BASE_TRANSFORM_CLASS(klass);
  base_class->propose_allocation = propose_allocation;
  base_class->start = [](GstBaseTransform* base) {
    auto& self = of<Filter>(base);
    return to_gboolean(self.guarded([&] {
      self.throw_if_refused();
      self.marker_ = {};
      self.streaming_ = self.failed_ = false;
      self.start();
    }));
  };
  base_class->stop = [](GstBaseTransform* base) {
    auto& self = of<Filter>(base);
    for (const Shield& shield : std::exchange(self.shields_, {}))
      gst_pad_remove_probe(shield.pad.get(), shield.probe);
    self.guarded([&] { self.finish_once(false); });
    return to_gboolean(self.guarded([&] { self.stop(); }));
  };
  base_class->set_caps = [](GstBaseTransform* base, GstCaps* caps, GstCaps* /*same*/) {
    auto& self = of<Filter>(base);
    return to_gboolean(self.guarded([&] { self.info_ = video_info(caps); }));
  };
  base_class->transform_ip = [](GstBaseTransform* base, GstBuffer* buffer) {
    auto& self = of<Filter>(base);
    GstFlowReturn flow = GST_FLOW_ERROR;
    self.failed_ = !self.guarded([&] { flow = self.transform(buffer); });
    return flow;
  };
  base_class->sink_event = [](GstBaseTransform* base, GstEvent* event) {
    auto& self = of<Filter>(base);
    self.marker_.observe(event);
    // Sources send EOS after an error too.
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS)
      self.guarded([&] { self.finish_once(!self.failed_); });
    return parent_class()->sink_event(base, event);
  };
  base_class->src_event = [](GstBaseTransform* base, GstEvent* event) -> gboolean {
    if (GST_EVENT_TYPE(event) != GST_EVENT_QOS || !of<Filter>(base).needs_every_frame()) {
      return parent_class()->src_event(base, event);
    }
    gst_event_unref(event);
    return TRUE;
  };
}

GstFlowReturn Filter::transform(GstBuffer* buffer) {
  sync_controls(marker_.segment(), buffer);
  throw_if_refused();
  if (!streaming_ && shields_.empty() && needs_every_frame()) shield_tees();
  streaming_ = true;
  return process(marker_.mark(sink_pad(), buffer, info_));
}

void Filter::finish_once(bool complete) {
  if (std::exchange(streaming_, false)) finish(complete);
}

// A sink on another branch could make the decoder skip frames, uncounted.
void Filter::shield_tees() {
  for (auto& pad : walk_upstream(sink_pad()).tee_inputs) {
    const gulong probe =
        gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, drop_qos, nullptr, nullptr);
    shields_.push_back({std::move(pad), probe});
  }
}

}  // namespace dsv
