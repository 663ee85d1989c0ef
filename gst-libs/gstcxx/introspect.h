#pragma once

#include <string>
#include <string_view>

#include "gstcxx/refs.h"

namespace dsv {

// Such as "videoflip"; empty for an element that no factory made.
inline std::string_view factory_name(GstElement* element) {
  GstElementFactory* const factory = gst_element_get_factory(element);
  return factory != nullptr ? GST_OBJECT_NAME(factory) : "";
}

// Whether the element's class, such as "Filter/Effect/Video", has this word.
inline bool has_class_word(GstElement* element, std::string_view word) {
  const gchar* const words = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
  return words != nullptr && std::string_view(words).find(word) != std::string_view::npos;
}

inline GParamSpec* find_property(GstElement* element, const char* name) {
  return g_object_class_find_property(G_OBJECT_GET_CLASS(element), name);
}

// `T` is the property's C type.
template <class T>
T get_property(GstElement* element, const char* name) {
  T value{};
  g_object_get(element, name, &value, nullptr);
  return value;
}

// Empty if there is no such string property.
inline std::string get_text_property(GstElement* element, const char* name) {
  const GParamSpec* const spec = find_property(element, name);
  if (spec == nullptr || spec->value_type != G_TYPE_STRING) return {};
  return take_string(get_property<gchar*>(element, name));
}

// Whether the stream on this pad asks to be rotated or mirrored for display.
inline bool has_rotation_tag(GstPad* pad) {
  for (guint index = 0; const EventRef event{gst_pad_get_sticky_event(pad, GST_EVENT_TAG, index)};
       ++index) {
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    const gchar* orientation = nullptr;
    if (gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation) != FALSE) {
      return std::string_view(orientation) != "rotate-0";
    }
  }
  return false;
}

// Of an error or a warning.
inline std::string error_text(GstMessage* message) {
  ErrorSlot error;
  const bool warning = GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING;
  (warning ? gst_message_parse_warning : gst_message_parse_error)(message, error.out(), nullptr);
  return error.message();
}

}  // namespace dsv
