#include "gst/dsv/gstdsvmessage.h"

#include <array>

namespace {

// In the order of GstDsvTargetState.
constexpr std::array kStateNames{"started", "followed", "lost", "recovered"};

const GstStructure* structure_if_named(GstMessage* message, const gchar* name) {
  const bool named = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT &&
                     gst_message_has_name(message, name) != FALSE;
  return named ? gst_message_get_structure(message) : nullptr;
}

}  // namespace

const GstStructure* gst_dsv_message_get_score(GstMessage* message) {
  g_return_val_if_fail(message != nullptr, nullptr);
  return structure_if_named(message, GST_DSV_SCORE_NAME);
}

GstMessage* gst_dsv_message_new_target(GstObject* source, gint frame, const GstDsvTarget* target) {
  g_return_val_if_fail(target != nullptr && static_cast<size_t>(target->state) < kStateNames.size(),
                       nullptr);
  return gst_message_new_element(
      source, gst_structure_new(GST_DSV_TARGET_NAME, "frame", G_TYPE_INT, frame, "id", G_TYPE_INT,
                                target->id, "state", G_TYPE_STRING, kStateNames[target->state],
                                "from-truth", G_TYPE_BOOLEAN, target->from_truth, nullptr));
}

gboolean gst_dsv_message_parse_target(GstMessage* message, gint* frame, GstDsvTarget* target) {
  g_return_val_if_fail(message != nullptr && frame != nullptr && target != nullptr, FALSE);
  const GstStructure* const fields = structure_if_named(message, GST_DSV_TARGET_NAME);
  for (size_t state = 0; fields != nullptr && state < kStateNames.size(); ++state) {
    if (g_strcmp0(gst_structure_get_string(fields, "state"), kStateNames[state]) != 0) continue;
    target->state = static_cast<GstDsvTargetState>(state);
    return gst_structure_get(fields, "frame", G_TYPE_INT, frame, "id", G_TYPE_INT, &target->id,
                             "from-truth", G_TYPE_BOOLEAN, &target->from_truth, nullptr);
  }
  return FALSE;
}
