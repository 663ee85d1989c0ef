#pragma once

#include <gst/dsv/dsv.h>

#include <span>

#include "dsv/labels/box.h"

namespace dsv {

inline Size source_size(const GstDsvMeta* meta) {
  Size size;
  gst_dsv_meta_get_source_size(meta, &size.width, &size.height);
  return size;
}

inline Boxes get_boxes(const GstDsvMeta* meta, GstDsvList list) {
  guint count = 0;
  const GstDsvBox* const first = gst_dsv_meta_get_boxes(meta, list, &count);
  Boxes boxes;
  for (const GstDsvBox& box : std::span(first, count)) {
    boxes.push_back({box.x, box.y, box.width, box.height, box.score, box.id, box.class_id,
                     box.visibility, box.ignore != FALSE});
  }
  return boxes;
}

inline std::span<const GstDsvTarget> get_targets(const GstDsvMeta* meta) {
  guint count = 0;
  const GstDsvTarget* const first = gst_dsv_meta_get_targets(meta, &count);
  return {first, count};
}

inline void set_boxes(GstDsvMeta* meta, GstDsvList list, const char* maker, const Boxes& boxes) {
  std::vector<GstDsvBox> plain;
  for (const Box& box : boxes) {
    plain.push_back({box.x, box.y, box.width, box.height, box.score, box.id, box.class_id,
                     box.visibility, box.ignore ? TRUE : FALSE});
  }
  gst_dsv_meta_set_boxes(meta, list, maker, plain.data(), plain.size());
}

}  // namespace dsv
