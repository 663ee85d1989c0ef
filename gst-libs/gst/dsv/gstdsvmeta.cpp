#include "gst/dsv/gstdsvmeta.h"

#include <array>
#include <utility>

// GLib's allocators throughout: no exception may reach a C caller.
struct GstDsvMeta {
  struct List {
    const gchar* maker;  // Interned.
    GstDsvBox* boxes;
    guint count;
    gboolean examined;
  };

  GstMeta meta;
  gint frame;
  gint width;
  gint height;
  gfloat smallest_height;
  gsize coded_size;
  std::array<List, GST_DSV_LIST_TRACKS + 1> lists;
  GstDsvTarget* targets;
  guint target_count;
  gboolean has_targets;
};

namespace {

GstDsvMeta* own(GstMeta* meta) { return reinterpret_cast<GstDsvMeta*>(meta); }

bool valid(const GstDsvMeta* meta, GstDsvList list) {
  return meta != nullptr && static_cast<size_t>(list) < meta->lists.size();
}

template <class Item>
Item* copy_items(const Item* items, guint count) {
  return static_cast<Item*>(g_memdup2(items, count * sizeof(Item)));
}

gboolean init_meta(GstMeta* meta, gpointer /*parameters*/, GstBuffer* /*buffer*/) {
  *own(meta) = {.meta = *meta};
  return TRUE;
}

void free_meta(GstMeta* meta, GstBuffer* /*buffer*/) {
  for (const auto& list : own(meta)->lists) g_free(list.boxes);
  g_free(own(meta)->targets);
}

gboolean transform_meta(GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark type,
                        gpointer /*data*/) {
  if (!GST_META_TRANSFORM_IS_COPY(type)) return FALSE;
  // A parser that joins buffers brings the same frame's meta more than once.
  GstDsvMeta* const copy = gst_buffer_add_dsv_meta(to, own(meta)->frame, 0, 0);
  if (copy == nullptr) return TRUE;
  const GstMeta header = copy->meta;
  *copy = *own(meta);
  copy->meta = header;
  for (auto& list : copy->lists) list.boxes = copy_items(list.boxes, list.count);
  copy->targets = copy_items(copy->targets, copy->target_count);
  return TRUE;
}

const GstMetaInfo* meta_info() {
  static const GstMetaInfo* const info =
      gst_meta_register(gst_dsv_meta_api_get_type(), "GstDsvMeta", sizeof(GstDsvMeta), init_meta,
                        free_meta, transform_meta);
  return info;
}

}  // namespace

GType gst_dsv_meta_api_get_type() {
  // With any further tag, converters and codecs would drop it.
  static std::array<const gchar*, 2> tags{"video", nullptr};
  static const GType type = gst_meta_api_type_register("GstDsvMetaAPI", tags.data());
  return type;
}

GstDsvMeta* gst_buffer_add_dsv_meta(GstBuffer* buffer, gint frame, gint source_width,
                                    gint source_height) {
  g_return_val_if_fail(gst_buffer_is_writable(buffer) && frame >= 1, nullptr);
  if (gst_buffer_get_dsv_meta(buffer) != nullptr) return nullptr;
  GstDsvMeta* const meta = own(gst_buffer_add_meta(buffer, meta_info(), nullptr));
  meta->frame = frame;
  meta->width = source_width;
  meta->height = source_height;
  return meta;
}

GstDsvMeta* gst_buffer_get_dsv_meta(GstBuffer* buffer) {
  return own(gst_buffer_get_meta(buffer, gst_dsv_meta_api_get_type()));
}

gint gst_dsv_meta_get_frame(const GstDsvMeta* meta) {
  g_return_val_if_fail(meta != nullptr, 0);
  return meta->frame;
}

void gst_dsv_meta_get_source_size(const GstDsvMeta* meta, gint* width, gint* height) {
  g_return_if_fail(meta != nullptr && width != nullptr && height != nullptr);
  *width = meta->width;
  *height = meta->height;
}

void gst_dsv_meta_set_source_size(GstDsvMeta* meta, gint width, gint height) {
  g_return_if_fail(meta != nullptr && width > 0 && height > 0);
  if (meta->width > 0 && meta->height > 0) {
    const double across = static_cast<double>(width) / meta->width;
    const double down = static_cast<double>(height) / meta->height;
    const auto scale = [](gfloat& value, double by) { value = static_cast<gfloat>(value * by); };
    for (const auto& list : meta->lists) {
      for (GstDsvBox* box = list.boxes; box != list.boxes + list.count; ++box) {
        scale(box->x, across);
        scale(box->width, across);
        scale(box->y, down);
        scale(box->height, down);
      }
    }
    scale(meta->smallest_height, down);
  }
  meta->width = width;
  meta->height = height;
}

void gst_dsv_meta_set_boxes(GstDsvMeta* meta, GstDsvList list, const gchar* maker,
                            const GstDsvBox* boxes, guint n_boxes) {
  g_return_if_fail(valid(meta, list) && maker != nullptr && (boxes != nullptr || n_boxes == 0));
  // `boxes` may point into the old list.
  GstDsvBox* const old_boxes = meta->lists[list].boxes;
  meta->lists[list] = {g_intern_string(maker), copy_items(boxes, n_boxes), n_boxes, TRUE};
  g_free(old_boxes);
  if (list == GST_DSV_LIST_TRACKS) meta->has_targets = FALSE;
}

void gst_dsv_meta_set_unexamined(GstDsvMeta* meta, GstDsvList list, const gchar* maker) {
  g_return_if_fail(valid(meta, list));
  gst_dsv_meta_set_boxes(meta, list, maker, nullptr, 0);
  meta->lists[list].examined = FALSE;
}

const GstDsvBox* gst_dsv_meta_get_boxes(const GstDsvMeta* meta, GstDsvList list, guint* n_boxes) {
  g_return_val_if_fail(valid(meta, list) && n_boxes != nullptr, nullptr);
  *n_boxes = meta->lists[list].count;
  return meta->lists[list].boxes;
}

const gchar* gst_dsv_meta_get_maker(const GstDsvMeta* meta, GstDsvList list) {
  g_return_val_if_fail(valid(meta, list), nullptr);
  return meta->lists[list].maker;
}

gboolean gst_dsv_meta_is_examined(const GstDsvMeta* meta, GstDsvList list) {
  g_return_val_if_fail(valid(meta, list), FALSE);
  return meta->lists[list].examined;
}

void gst_dsv_meta_set_targets(GstDsvMeta* meta, const GstDsvTarget* targets, guint n_targets) {
  g_return_if_fail(meta != nullptr && (targets != nullptr || n_targets == 0));
  g_free(std::exchange(meta->targets, copy_items(targets, n_targets)));
  meta->target_count = n_targets;
  meta->has_targets = TRUE;
}

gboolean gst_dsv_meta_has_targets(const GstDsvMeta* meta) {
  g_return_val_if_fail(meta != nullptr, FALSE);
  return meta->has_targets;
}

const GstDsvTarget* gst_dsv_meta_get_targets(const GstDsvMeta* meta, guint* n_targets) {
  g_return_val_if_fail(meta != nullptr && n_targets != nullptr, nullptr);
  *n_targets = meta->has_targets != FALSE ? meta->target_count : 0;
  return *n_targets > 0 ? meta->targets : nullptr;
}

gfloat gst_dsv_meta_get_smallest_height(const GstDsvMeta* meta) {
  g_return_val_if_fail(meta != nullptr, 0);
  return meta->smallest_height;
}

void gst_dsv_meta_set_smallest_height(GstDsvMeta* meta, gfloat height) {
  g_return_if_fail(meta != nullptr);
  meta->smallest_height = height;
}

gsize gst_dsv_meta_get_coded_size(const GstDsvMeta* meta) {
  g_return_val_if_fail(meta != nullptr, 0);
  return meta->coded_size;
}

void gst_dsv_meta_set_coded_size(GstDsvMeta* meta, gsize bytes) {
  g_return_if_fail(meta != nullptr);
  meta->coded_size = bytes;
}
