// videoconvert's YUV to RGB comes out up to four levels dark. This gives the very pixels that
// dsvdetect takes from YUV, so a distortion in RGB starts from the same picture as the reference.

#include <gst/base/gstbasetransform.h>

#include "common/video.h"
#include "dsv/image/convert.h"
#include "elements.h"

namespace dsv {
namespace {

constexpr const char* kRgbCaps = DSV_VIDEO_CAPS("{ RGB, BGR, RGBx, BGRx, xRGB, xBGR }");

GstCaps* transform_caps(GstBaseTransform* base, GstPadDirection direction, GstCaps* caps,
                        GstCaps* filter) {
  const CapsRef any_format(gst_caps_copy(caps));
  for (guint i = 0; i < gst_caps_get_size(any_format.get()); ++i) {
    gst_structure_remove_fields(gst_caps_get_structure(any_format.get(), i), "format",
                                "colorimetry", "chroma-site", nullptr);
  }
  const CapsRef allowed(
      gst_pad_get_pad_template_caps(direction == GST_PAD_SINK ? base->srcpad : base->sinkpad));
  CapsRef result(
      gst_caps_intersect_full(allowed.get(), any_format.get(), GST_CAPS_INTERSECT_FIRST));
  return filter != nullptr ? gst_caps_intersect_full(filter, result.get(), GST_CAPS_INTERSECT_FIRST)
                           : result.release();
}

// The levels keep their transfer curve, which elements that work in linear light read from the
// caps.
GstCaps* fixate_caps(GstBaseTransform* /*base*/, GstPadDirection direction, GstCaps* caps,
                     GstCaps* other) {
  GstCaps* const fixed = gst_caps_fixate(other);
  const GstStructure* const from = gst_caps_get_structure(caps, 0);
  GstStructure* const to = gst_caps_get_structure(fixed, 0);
  GstVideoInfo info;
  if (direction != GST_PAD_SINK || gst_structure_has_field(from, "colorimetry") == FALSE ||
      gst_structure_has_field(to, "colorimetry") != FALSE ||
      gst_video_info_from_caps(&info, caps) == FALSE ||
      info.colorimetry.transfer == GST_VIDEO_TRANSFER_UNKNOWN) {
    return fixed;
  }
  info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  info.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  gst_structure_set(to, "colorimetry", G_TYPE_STRING,
                    take_string(gst_video_colorimetry_to_string(&info.colorimetry)).c_str(),
                    nullptr);
  return fixed;
}

gboolean unit_size(GstBaseTransform* /*base*/, GstCaps* caps, gsize* size) {
  GstVideoInfo info;
  const gboolean valid = gst_video_info_from_caps(&info, caps);
  *size = valid != FALSE ? info.size : 0;
  return valid;
}

// Those that describe no memory layout or colour space.
gboolean keeps_meta(GstBaseTransform* /*base*/, GstBuffer* /*to*/, GstMeta* meta,
                    GstBuffer* /*from*/) {
  const auto tagged = [&](const char* tag) {
    return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag)) != FALSE;
  };
  return tagged(GST_META_TAG_MEMORY_STR) || tagged(GST_META_TAG_VIDEO_COLORSPACE_STR) ? FALSE
                                                                                      : TRUE;
}

class RgbConverter : public Element {
 public:
  using Element::Element;

  static void connect(GstElementClass* klass) {
    GstBaseTransformClass* const base_class = GST_BASE_TRANSFORM_CLASS(klass);
    base_class->passthrough_on_same_caps = TRUE;
    base_class->transform_caps = transform_caps;
    base_class->fixate_caps = fixate_caps;
    base_class->transform_meta = keeps_meta;
    base_class->transform_size = [](GstBaseTransform* base, GstPadDirection /*direction*/,
                                    GstCaps* /*caps*/, gsize /*size*/, GstCaps* other,
                                    gsize* size) { return unit_size(base, other, size); };
    base_class->set_caps = [](GstBaseTransform* base, GstCaps* in, GstCaps* out) -> gboolean {
      auto& self = of<RgbConverter>(base);
      return self.guarded([&] {
        self.in_ = video_info(in);
        self.out_ = video_info(out);
      })
                 ? TRUE
                 : FALSE;
    };
    base_class->transform = [](GstBaseTransform* base, GstBuffer* in, GstBuffer* out) {
      auto& self = of<RgbConverter>(base);
      return self.guarded([&] { self.transform(in, out); }) ? GST_FLOW_OK : GST_FLOW_ERROR;
    };
  }

 private:
  void transform(GstBuffer* in, GstBuffer* out) {
    convert(MappedFrame(in, in_, GST_MAP_READ).view(), MappedFrame(out, out_, GST_MAP_WRITE).view(),
            image_);
  }

  GstVideoInfo in_{};
  GstVideoInfo out_{};
  RgbImage image_;
};

}  // namespace

ElementType rgb_element() {
  return {.name = "dsvrgb",
          .title = "Exact RGB",
          .classification = "Filter/Converter/Video",
          .description = "Converts to the 8-bit RGB that dsvdetect sees",
          .base = {gst_base_transform_get_type, RgbConverter::connect},
          .sink_caps = kPixelCaps,
          .source_caps = kRgbCaps,
          .create = create<RgbConverter>};
}

}  // namespace dsv
