#include "common/trail.h"

#include <array>

namespace dsv {
namespace {

struct TrailMeta {
  GstMeta meta;
  Trail* trail;
};

Trail*& trail_in(GstMeta* meta) { return reinterpret_cast<TrailMeta*>(meta)->trail; }

gboolean init_meta(GstMeta* meta, gpointer /*parameters*/, GstBuffer* /*buffer*/) {
  trail_in(meta) = new (std::nothrow) Trail;
  return trail_in(meta) != nullptr ? TRUE : FALSE;
}

void free_meta(GstMeta* meta, GstBuffer* /*buffer*/) { delete trail_in(meta); }

gboolean transform_meta(GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark type,
                        gpointer /*data*/) {
  if (!GST_META_TRANSFORM_IS_COPY(type)) return FALSE;
  try {
    trail_of(to) = *trail_in(meta);
    return TRUE;
  } catch (const std::bad_alloc&) {
    return FALSE;
  }
}

const GstMetaInfo* meta_info() {
  static std::array<const gchar*, 2> tags{"video", nullptr};
  static const GstMetaInfo* const info =
      gst_meta_register(gst_meta_api_type_register("GstDsvTrailMetaAPI", tags.data()),
                        "GstDsvTrailMeta", sizeof(TrailMeta), init_meta, free_meta, transform_meta);
  return info;
}

}  // namespace

Trail& trail_of(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, meta_info()->api);
  if (meta == nullptr) meta = gst_buffer_add_meta(buffer, meta_info(), nullptr);
  if (meta == nullptr) throw std::bad_alloc();
  return *trail_in(meta);
}

}  // namespace dsv
