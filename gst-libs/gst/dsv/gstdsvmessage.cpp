#include "gst/dsv/gstdsvmessage.h"

const GstStructure* gst_dsv_message_get_score(GstMessage* message) {
  g_return_val_if_fail(message != nullptr, nullptr);
  const bool is_score = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT &&
                        gst_message_has_name(message, GST_DSV_SCORE_NAME) != FALSE;
  return is_score ? gst_message_get_structure(message) : nullptr;
}
