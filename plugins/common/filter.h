#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/marker.h"
#include "common/property.h"

namespace dsv {

// An element that works on each frame in place. Frames reach it marked, with controlled
// properties applied. Pixels that it does not map for writing are not copied.
class Filter : public Element {
 public:
  static const BaseClass kBase;

  using Element::Element;

 protected:
  virtual void start() {}
  virtual GstFlowReturn process(const MarkedFrame& frame) = 0;
  // Once at the end of the stream, and again on stop if frames have come since.
  virtual void finish(bool /*complete*/) {}
  virtual void stop() {}
  // If so, a late sink cannot make the elements before this one drop frames.
  virtual bool needs_every_frame() const { return false; }

  GstPad* sink_pad() const { return GST_BASE_TRANSFORM_SINK_PAD(gst()); }

 private:
  static void connect(GstElementClass* klass);
  GstFlowReturn transform(GstBuffer* buffer);
  void finish_once(bool complete);
  void shield_tees();

  struct Shield {
    ObjectRef<GstPad> pad;
    gulong probe;
  };

  GstVideoInfo info_{};
  Marker marker_;
  std::vector<Shield> shields_;
  bool streaming_ = false;
  bool failed_ = false;
};

}  // namespace dsv
