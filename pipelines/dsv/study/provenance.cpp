#include "study/provenance.h"

#include <span>

#include "dsv/support/module.h"
#include "dsv/track/tracker.h"
#include "gstcxx/introspect.h"
#include "study/process_pool.h"

namespace dsv {
namespace {

void add_file(Json& record, std::string_view role, const fs::path& path) {
  record["files"].push_back({{"role", role},
                             {"path", valid_utf8(fs::absolute(path).lexically_normal().string())},
                             {"sha256", sha256_of_file(path)}});
}

void add_detector(Json& record, GstElement* detector) {
  const StructurePtr inputs(get_property<GstStructure*>(detector, "inputs"));
  for (const char* role : {"model", "code"}) {
    const GValue* const paths = gst_structure_get_value(inputs.get(), role);
    for (auto* path = static_cast<gchar**>(g_value_get_boxed(paths)); *path != nullptr; ++path)
      add_file(record, role, *path);
  }
  const std::string_view runtime = gst_structure_get_string(inputs.get(), "runtime");
  if (!runtime.empty()) record["runtimes"].push_back(runtime);
}

void add_tracker(Json& record, GstElement* tracker) {
  const std::string_view module = find_tracker(get_text_property(tracker, "tracker")).module;
  if (!module.empty()) add_file(record, "code", Module::require(module).path());
}

// Its plugin, and any file that a property names: a model, most likely.
void add_other(Json& record, GstElement* element) {
  GstElementFactory* const factory = gst_element_get_factory(element);
  if (factory == nullptr) return;
  const ObjectRef<GstPlugin> plugin(gst_plugin_feature_get_plugin(GST_PLUGIN_FEATURE(factory)));
  if (!plugin || gst_plugin_get_filename(plugin.get()) == nullptr) return;
  // The study's versions cover these.
  for (const std::string_view known : {"dsv", "coreelements", "videoconvertscale"}) {
    if (gst_plugin_get_name(plugin.get()) == known) return;
  }
  add_file(record, "code", gst_plugin_get_filename(plugin.get()));
  guint count = 0;
  const Owned<GParamSpec*, g_free> specs(
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count));
  for (const GParamSpec* spec : std::span(specs.get(), count)) {
    if ((spec->flags & G_PARAM_READABLE) == 0 || spec->owner_type == GST_TYPE_OBJECT) continue;
    const std::string value = get_text_property(element, spec->name);
    if (std::error_code none; fs::is_regular_file(value, none) && !is_stream(value))
      add_file(record, "setting", value);
  }
}

Json record_of(const Launch& elements) {
  Json record{{"files", Json::array()}, {"runtimes", Json::array()}};
  elements.check([&](GstElement* element) {
    if (factory_name(element) == "dsvdetect") add_detector(record, element);
    if (factory_name(element) == "dsvtrack") add_tracker(record, element);
    add_other(record, element);
  });
  return record;
}

}  // namespace

Provenance::Provenance(const Launch& elements, double timeout_seconds)
    : record_(Json::parse(in_child([&] { return record_of(elements).dump(); }, timeout_seconds))) {
  for (const std::string& path : paths()) times_.emplace_back(path, fs::last_write_time(path));
}

Json Provenance::content() const {
  Json content = record_;
  for (Json& file : content.at("files")) file.erase("path");
  return content;
}

std::vector<std::string> Provenance::paths() const {
  std::vector<std::string> paths;
  for (const Json& file : record_.at("files")) paths.push_back(text(file, "path"));
  return paths;
}

void Provenance::require_unchanged() const {
  for (const auto& [path, time] : times_) {
    std::error_code missing;
    if (fs::last_write_time(path, missing) != time)
      throw Error("{} changed during the study; run it again", path.string());
  }
}

}  // namespace dsv
