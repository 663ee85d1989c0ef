#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * GstDsvMeta:
 *
 * Which source frame a buffer shows, and the boxes on it. Boxes are in the source's pixels, so
 * scaling, conversion and coding leave them valid. Change it only on a writable buffer.
 */
typedef struct GstDsvMeta GstDsvMeta;

/**
 * GstDsvBox:
 * @score: higher is surer; the scale is the maker's own
 * @id: -1 for no identity
 * @class_id: as in MOTChallenge; 1 is a pedestrian
 * @visibility: from 0 to 1
 * @ignore: in truth, a region where detections count as neither right nor wrong
 */
typedef struct {
  gfloat x, y, width, height;
  gfloat score;
  gint id;
  gint class_id;
  gfloat visibility;
  gboolean ignore;
} GstDsvBox;

typedef enum {
  GST_DSV_LIST_TRUTH,
  GST_DSV_LIST_DETECTIONS,
  GST_DSV_LIST_TRACKS,
} GstDsvList;

/**
 * GstDsvTargetState:
 * @GST_DSV_TARGET_STARTED: its box on this frame is the one that the tracker was given
 * @GST_DSV_TARGET_LOST: it has no box on this frame
 * @GST_DSV_TARGET_RECOVERED: it has a box again, after being lost
 */
typedef enum {
  GST_DSV_TARGET_STARTED,
  GST_DSV_TARGET_FOLLOWED,
  GST_DSV_TARGET_LOST,
  GST_DSV_TARGET_RECOVERED,
} GstDsvTargetState;

/**
 * GstDsvTarget:
 * @id: that of its box among the tracks
 * @from_truth: whether it is the labelled person with this @id
 *
 * What a single-target tracker is following.
 */
typedef struct {
  gint id;
  GstDsvTargetState state;
  gboolean from_truth;
} GstDsvTarget;

GST_API_EXPORT GType gst_dsv_meta_api_get_type(void);

/* Frames are numbered from 1. Returns NULL if the buffer has the meta already. */
GST_API_EXPORT GstDsvMeta* gst_buffer_add_dsv_meta(GstBuffer* buffer, gint frame, gint source_width,
                                                   gint source_height);
GST_API_EXPORT GstDsvMeta* gst_buffer_get_dsv_meta(GstBuffer* buffer);

GST_API_EXPORT gint gst_dsv_meta_get_frame(const GstDsvMeta* meta);
GST_API_EXPORT void gst_dsv_meta_get_source_size(const GstDsvMeta* meta, gint* width, gint* height);
/* Rescales the boxes that are there. */
GST_API_EXPORT void gst_dsv_meta_set_source_size(GstDsvMeta* meta, gint width, gint height);

/* Replaces a list, and marks the frame as examined for it, even with no boxes. */
GST_API_EXPORT void gst_dsv_meta_set_boxes(GstDsvMeta* meta, GstDsvList list, const gchar* maker,
                                           const GstDsvBox* boxes, guint n_boxes);
/* Empties a list, and records that @maker did not look at this frame. */
GST_API_EXPORT void gst_dsv_meta_set_unexamined(GstDsvMeta* meta, GstDsvList list,
                                                const gchar* maker);

/* Valid until the list changes or the buffer is freed. */
GST_API_EXPORT const GstDsvBox* gst_dsv_meta_get_boxes(const GstDsvMeta* meta, GstDsvList list,
                                                       guint* n_boxes);
/* NULL if nothing has made this list. */
GST_API_EXPORT const gchar* gst_dsv_meta_get_maker(const GstDsvMeta* meta, GstDsvList list);
GST_API_EXPORT gboolean gst_dsv_meta_is_examined(const GstDsvMeta* meta, GstDsvList list);

/* Records that the tracks are those of a single-target tracker, with a copy for each target. */
GST_API_EXPORT void gst_dsv_meta_set_targets(GstDsvMeta* meta, const GstDsvTarget* targets,
                                             guint n_targets);
/* Whether they have been set since the tracks were, even to none. */
GST_API_EXPORT gboolean gst_dsv_meta_has_targets(const GstDsvMeta* meta);
GST_API_EXPORT const GstDsvTarget* gst_dsv_meta_get_targets(const GstDsvMeta* meta,
                                                            guint* n_targets);

/* The height of the smallest person that the detector can find; 0 if unknown. */
GST_API_EXPORT gfloat gst_dsv_meta_get_smallest_height(const GstDsvMeta* meta);
GST_API_EXPORT void gst_dsv_meta_set_smallest_height(GstDsvMeta* meta, gfloat height);

/* The bytes that dsvcompress spent on this frame; 0 if it was not coded. */
GST_API_EXPORT gsize gst_dsv_meta_get_coded_size(const GstDsvMeta* meta);
GST_API_EXPORT void gst_dsv_meta_set_coded_size(GstDsvMeta* meta, gsize bytes);

G_END_DECLS
