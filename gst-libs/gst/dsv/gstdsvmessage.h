#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The name of the structure in dsvscore's element message and in its stats property. */
#define GST_DSV_SCORE_NAME "dsv-score"

/* The score that @message carries, owned by it; NULL for any other message. */
GST_API_EXPORT const GstStructure* gst_dsv_message_get_score(GstMessage* message);

G_END_DECLS
