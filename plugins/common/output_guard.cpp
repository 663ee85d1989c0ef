#include "common/output_guard.h"

#include <unistd.h>

#include "dsv/support/error.h"
#include "gstcxx/introspect.h"

namespace dsv {
namespace {

std::vector<ObjectRef<GstElement>> whole_pipeline(GstElement* member) {
  ObjectRef<GstObject> top(GST_OBJECT(gst_object_ref(member)));
  while (GstObject* parent = gst_object_get_parent(top.get())) top.reset(parent);
  if (GST_IS_BIN(top.get()))
    return collect<GstElement>(gst_bin_iterate_recurse(GST_BIN(top.get())));
  std::vector<ObjectRef<GstElement>> alone;
  alone.emplace_back(GST_ELEMENT(top.release()));
  return alone;
}

std::string file_named_by(GstElement* element, const char* property) {
  std::string value = get_text_property(element, property);
  if (!value.starts_with("file:")) return value;
  return take_string(g_filename_from_uri(value.c_str(), nullptr, nullptr));
}

}  // namespace

void require_free_output(GstElement* writer, const fs::path& path) {
  if (fs::is_directory(path)) throw Error("cannot write {}: it is a folder", path.string());
  if (is_stream(path)) return;
  if (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0) {
    throw Error("cannot write {}: {}", path.string(), g_strerror(errno));
  }
  for (const auto& element : whole_pipeline(writer)) {
    for (const std::string_view property : {"location", "truth", "uri", "model"}) {
      if (element.get() == writer && property == "location") continue;
      const std::string file = file_named_by(element.get(), property.data());
      if (file.empty() || !same_file(file, path)) continue;
      throw Error("location={} would replace the {} of {}; choose another file", path.string(),
                  property, take_string(gst_element_get_name(element.get())));
    }
  }
}

}  // namespace dsv
