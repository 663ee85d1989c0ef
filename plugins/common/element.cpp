#include "common/element.h"

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {
namespace {

struct ClassData {
  ElementType type;
  std::vector<Property> properties;
};

G_DEFINE_QUARK(dsv_state, state)

ClassData& class_data(GType type) {
  // A user's subclass has none of its own.
  while (g_type_get_qdata(type, state_quark()) == nullptr) type = g_type_parent(type);
  return *static_cast<ClassData*>(g_type_get_qdata(type, state_quark()));
}

void get_value(GObject* object, guint id, GValue* value, GParamSpec* spec) {
  auto& element = Element::of<Element>(object);
  element.guarded([&] { class_data(spec->owner_type).properties[id - 1].get(element, value); });
}

void set_value(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  auto& element = Element::of<Element>(object);
  element.guarded([&] { class_data(spec->owner_type).properties[id - 1].set(element, value); });
}

void add_pad_template(GstElementClass* klass, GstPadDirection direction, const char* formats) {
  const CapsRef caps(gst_caps_from_string(formats));
  gst_element_class_add_pad_template(
      klass, gst_pad_template_new(direction == GST_PAD_SINK ? "sink" : "src", direction,
                                  GST_PAD_ALWAYS, caps.get()));
}

void init_class(gpointer klass, gpointer /*data*/) noexcept {
  ClassData& data = class_data(G_TYPE_FROM_CLASS(klass));
  const ElementType& type = data.type;
  GObjectClass* const object_class = G_OBJECT_CLASS(klass);
  object_class->get_property = get_value;
  object_class->set_property = set_value;
  if (type.properties != nullptr) data.properties = type.properties();
  for (guint i = 0; i < data.properties.size(); ++i) {
    g_object_class_install_property(object_class, i + 1, data.properties[i].spec);
  }

  GstElementClass* const element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element_class, type.title, type.classification,
                                        type.description, "The dsv maintainers");
  add_pad_template(element_class, GST_PAD_SINK, type.sink_caps);
  add_pad_template(element_class, GST_PAD_SRC, type.source_caps);
  type.base.connect(element_class);
  if (type.extend_class != nullptr) type.extend_class(element_class);
}

void init_instance(GTypeInstance* instance, gpointer klass) noexcept {
  Element* const state =
      class_data(G_TYPE_FROM_CLASS(klass)).type.create(GST_ELEMENT_CAST(instance)).release();
  g_object_set_qdata_full(G_OBJECT(instance), state_quark(), state,
                          [](gpointer owned) { delete static_cast<Element*>(owned); });
}

}  // namespace

Element& Element::state_of(gpointer element) {
  return *static_cast<Element*>(g_object_get_qdata(G_OBJECT(element), state_quark()));
}

void Element::warn(const std::string& text) const {
  gst_element_message_full(element_, GST_MESSAGE_WARNING, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                           g_utf8_make_valid(text.c_str(), -1), nullptr, "dsv", "warning", 0);
}

void Element::post_error(const char* text) const noexcept {
  gst_element_message_full(element_, GST_MESSAGE_ERROR, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
                           g_utf8_make_valid(text, -1), nullptr, "dsv", "error", 0);
}

void Element::refuse(const std::string& property, const std::string& reason) {
  const std::scoped_lock lock(refusals_mutex_);
  if (reason.empty()) {
    refusals_.erase(property);
  } else {
    refusals_[property] = reason;
  }
}

void Element::throw_if_refused() const {
  const std::scoped_lock lock(refusals_mutex_);
  if (!refusals_.empty()) throw Error("{}", refusals_.begin()->second);
}

void Element::sync_controls(const GstSegment& segment, const GstBuffer* buffer) const {
  if (segment.format != GST_FORMAT_TIME) return;
  const GstClockTime time =
      gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
  if (GST_CLOCK_TIME_IS_VALID(time)) gst_object_sync_values(GST_OBJECT(element_), time);
}

bool register_element(GstPlugin* plugin, const ElementType& type) {
  // dsvnoise becomes GstDsvNoise.
  std::string type_name = std::string("GstDsv") + (type.name + 3);
  type_name[6] = g_ascii_toupper(type_name[6]);
  GTypeQuery parent;
  const GType parent_type = type.base.parent();
  g_type_query(parent_type, &parent);
  const GType registered =
      g_type_register_static_simple(parent_type, type_name.c_str(), parent.class_size, init_class,
                                    parent.instance_size, init_instance, GTypeFlags{});
  if (registered == G_TYPE_INVALID) return false;
  g_type_set_qdata(registered, state_quark(), new ClassData{type});
  return gst_element_register(plugin, type.name, GST_RANK_NONE, registered) != FALSE;
}

}  // namespace dsv
