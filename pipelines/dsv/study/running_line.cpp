#include "study/running_line.h"

#include <set>
#include <utility>

#include "dsv/support/error.h"
#include "gstcxx/introspect.h"

namespace dsv {
namespace {

void attach(GstElement* element, RunningLine::Watcher& watcher) {
  const auto call = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer data) noexcept {
    (*static_cast<RunningLine::Watcher*>(data))(GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_OK;
  };
  const ObjectRef<GstPad> pad(gst_element_get_static_pad(element, "sink"));
  gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, call, &watcher, nullptr);
}

}  // namespace

RunningLine::RunningLine(const Launch& line) : pipeline_(line.build()) {
  g_signal_connect(pipeline_.get(), "deep-element-added", G_CALLBACK(on_added), this);
}

void RunningLine::on_added(GstBin* /*pipeline*/, GstBin* /*parent*/, GstElement* added,
                           RunningLine* self) {
  if (!has_class_word(added, "Decoder/Video")) return;
  // A decoder's threads would only compete with other jobs.
  if (find_property(added, "max-threads") != nullptr)
    g_object_set(added, "max-threads", 1, nullptr);
  // Only the first: a file may have a second video stream.
  if (self->decoder_watcher_)
    attach(added, self->watchers_.emplace_back(std::exchange(self->decoder_watcher_, {})));
}

ObjectRef<GstElement> RunningLine::element(const std::string& name) const {
  return ObjectRef<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline_.get()), name.c_str()));
}

ObjectRef<GstPad> RunningLine::input_of(const std::string& name) const {
  return ObjectRef<GstPad>(gst_element_get_static_pad(element(name).get(), "sink"));
}

void RunningLine::watch(const std::string& name, Watcher watcher) {
  attach(element(name).get(), watchers_.emplace_back(std::move(watcher)));
}

std::vector<RunningLine::Warning> RunningLine::play_to_end() const {
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  const ObjectRef<GstBus> bus(gst_element_get_bus(pipeline_.get()));
  const auto wanted =
      static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  for (std::vector<Warning> warnings;;) {
    const MessageRef news(gst_bus_timed_pop_filtered(bus.get(), GST_CLOCK_TIME_NONE, wanted));
    if (GST_MESSAGE_TYPE(news.get()) == GST_MESSAGE_EOS) return warnings;
    if (GST_MESSAGE_TYPE(news.get()) == GST_MESSAGE_ERROR)
      throw Error("{}", error_text(news.get()));
    if (GST_IS_ELEMENT(news->src))
      warnings.push_back({GST_OBJECT_NAME(news->src),

                          error_text(news.get())});
  }
}

StructurePtr RunningLine::stats(const std::string& score) const {
  return StructurePtr(get_property<GstStructure*>(element(score).get(), "stats"));
}

SampleRef RunningLine::last_sample(const std::string& sink) const {
  SampleRef sample(get_property<GstSample*>(element(sink).get(), "last-sample"));
  if (!sample) throw Error("no frame was decoded");
  return sample;
}

std::vector<std::string> RunningLine::plugins() const {
  std::set<std::string> names;
  for (const auto& member :
       collect<GstElement>(gst_bin_iterate_recurse(GST_BIN(pipeline_.get())))) {
    GstElementFactory* const factory = gst_element_get_factory(member.get());
    const gchar* name = factory != nullptr
                            ? gst_plugin_feature_get_plugin_name(GST_PLUGIN_FEATURE(factory))
                            : nullptr;
    if (name != nullptr) names.insert(name);
  }
  return {names.begin(), names.end()};
}

}  // namespace dsv
