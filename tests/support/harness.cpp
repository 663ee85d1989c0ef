#include "support/harness.h"

#include <gst/dsv/dsv.h>

#include "gstcxx/introspect.h"

namespace dsv::test {

Harness::Harness(const std::string& fragment, const std::string& caps)
    : bus_(gst_bus_new()), harness_(gst_harness_new_parse(fragment.c_str())) {
  gst_element_set_bus(gst()->element, bus_.get());
  gst_harness_set_src_caps_str(gst(), caps.c_str());
}

Harness::~Harness() {
  harness_.reset();
  gst_bus_set_flushing(bus_.get(), TRUE);
}

ObjectRef<GstElement> Harness::element(const char* factory) const {
  return ObjectRef<GstElement>(gst_harness_find_element(gst(), factory));
}

Picture Harness::process(const Picture& picture, int frame_number) const {
  push(picture.buffer(frame_number));
  const BufferRef output = pull();
  if (!output) throw Error("no frame came out: {}", error());
  return picture_of(output.get());
}

Picture Harness::picture_of(GstBuffer* output) const {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, CapsRef(gst_pad_get_current_caps(gst()->sinkpad)).get());
  return {output, info};
}

std::string Harness::error() const {
  const MessageRef message(gst_bus_pop_filtered(bus_.get(), GST_MESSAGE_ERROR));
  return message ? error_text(message.get()) : "";
}

StructurePtr Harness::score() const {
  while (const MessageRef message{gst_bus_pop(bus_.get())}) {
    if (const GstStructure* found = gst_dsv_message_get_score(message.get()))
      return StructurePtr(gst_structure_copy(found));
  }
  return nullptr;
}

Scratch::Scratch() : folder_(take_string(g_dir_make_tmp("dsv-test-XXXXXX", nullptr))) {}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view content) const {
  fs::create_directories((folder_ / name).parent_path());
  write_file(folder_ / name, content);
  return folder_ / name;
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace dsv::test
