#pragma once

#include <gst/dsv/gstdsvmeta.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/* The name of the structure in dsvscore's element message and in its stats property. */
#define GST_DSV_SCORE_NAME "dsv-score"

/* The score that @message carries, owned by it; NULL for any other message. */
GST_API_EXPORT const GstStructure* gst_dsv_message_get_score(GstMessage* message);

/* The name of the structure in the element message that dsvtrack posts when it loses a target or
 * finds it again. Its fields are frame, id, state ("lost" or "recovered") and from-truth. */
#define GST_DSV_TARGET_NAME "dsv-target"

GST_API_EXPORT GstMessage* gst_dsv_message_new_target(GstObject* source, gint frame,
                                                      const GstDsvTarget* target);
/* FALSE, with nothing written, for any other message. @frame is the source frame's number. */
GST_API_EXPORT gboolean gst_dsv_message_parse_target(GstMessage* message, gint* frame,
                                                     GstDsvTarget* target);

G_END_DECLS
