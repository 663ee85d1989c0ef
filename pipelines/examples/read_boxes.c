/* Prints how many people each frame has, then the accuracy. Usage: read_boxes VIDEO LABELS */

#include <gst/dsv/dsv.h>

static GstPadProbeReturn print_people(GstPad* pad, GstPadProbeInfo* info, gpointer data) {
  (void)pad;
  (void)data;
  const GstDsvMeta* meta = gst_buffer_get_dsv_meta(GST_PAD_PROBE_INFO_BUFFER(info));
  guint count = 0;
  const GstDsvBox* boxes = gst_dsv_meta_get_boxes(meta, GST_DSV_LIST_DETECTIONS, &count);
  guint confident = 0;
  for (guint i = 0; i < count; ++i) confident += boxes[i].score > 0.5;
  g_print("frame %d: %u people\n", gst_dsv_meta_get_frame(meta), confident);
  return GST_PAD_PROBE_OK;
}

/* Returns whether the stream ended without an error. */
static gboolean print_score(GstBus* bus) {
  for (;;) {
    g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
    const GstStructure* score = gst_dsv_message_get_score(message);
    gdouble accuracy = 0;
    if (score != NULL && gst_structure_get_double(score, "accuracy", &accuracy)) {
      g_print("accuracy %.3f\n", accuracy);
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      g_autoptr(GError) error = NULL;
      gst_message_parse_error(message, &error, NULL);
      g_printerr("%s\n", error->message);
      return FALSE;
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
      return TRUE;
    }
  }
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 3) {
    g_printerr("usage: %s VIDEO LABELS\n", argv[0]);
    return 2;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "filesrc name=source ! decodebin ! dsvselect every=5 ! dsvdetect min-height=64 "
      "! dsvscore name=score ! fakesink",
      &error);
  if (error != NULL) {
    g_printerr("%s\n", error->message);
    return 1;
  }
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) score = gst_bin_get_by_name(GST_BIN(pipeline), "score");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(score, "sink");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_object_set(source, "location", argv[1], NULL);
  g_object_set(score, "truth", argv[2], NULL);
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, print_people, NULL, NULL);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const gboolean succeeded = print_score(bus);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return succeeded ? 0 : 1;
}
