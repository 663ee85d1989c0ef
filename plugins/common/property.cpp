#include "common/property.h"

#include <fmt/core.h>

namespace dsv {
namespace {

GParamFlags flags_for(const PropertyInfo& info, bool number) {
  int flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  flags |= info.applies == Applies::kAtOnce ? GST_PARAM_MUTABLE_PLAYING : GST_PARAM_MUTABLE_READY;
  if (info.applies == Applies::kAtOnce && number) flags |= GST_PARAM_CONTROLLABLE;
  return static_cast<GParamFlags>(flags);
}

// GObject drops a value that is out of range, prints a line, and lets the pipeline run on the
// default: a wrong measurement. These specs state their range as usual, for gst-inspect and
// GstController, but let every value through to the element, which refuses it with an error.
GType unchecked_spec_type(GType parent, const char* name) {
  GTypeQuery query;
  g_type_query(parent, &query);
  const auto init_class = [](gpointer klass, gpointer /*data*/) {
    G_PARAM_SPEC_CLASS(klass)->value_validate = nullptr;
#if GLIB_CHECK_VERSION(2, 74, 0)
    G_PARAM_SPEC_CLASS(klass)->value_is_valid = nullptr;
#endif
  };
  return g_type_register_static_simple(parent, name, query.class_size, init_class,
                                       query.instance_size, nullptr, GTypeFlags{});
}

template <class Spec, class Number>
GParamSpec* number_spec(GType type, const PropertyInfo& info, Number initial, Range range) {
  auto* const spec = static_cast<Spec*>(
      g_param_spec_internal(type, info.name, info.name, info.description, flags_for(info, true)));
  spec->minimum = static_cast<Number>(range.lowest);
  spec->maximum = static_cast<Number>(range.highest);
  spec->default_value = initial;
  return &spec->parent_instance;
}

}  // namespace

GParamSpec* make_spec(const PropertyInfo& info, double initial, Range range) {
  static const GType type = unchecked_spec_type(G_TYPE_PARAM_DOUBLE, "GstDsvParamDouble");
  return number_spec<GParamSpecDouble>(type, info, initial, range);
}

GParamSpec* make_spec(const PropertyInfo& info, int initial, Range range) {
  static const GType type = unchecked_spec_type(G_TYPE_PARAM_INT, "GstDsvParamInt");
  return number_spec<GParamSpecInt>(type, info, initial, range);
}

GParamSpec* make_spec(const PropertyInfo& info, bool initial, Range /*unused*/) {
  return g_param_spec_boolean(info.name, info.name, info.description, initial ? TRUE : FALSE,
                              flags_for(info, false));
}

GParamSpec* make_spec(const PropertyInfo& info, const std::string& initial, Range /*unused*/) {
  return g_param_spec_string(info.name, info.name, info.description,
                             initial.empty() ? nullptr : initial.c_str(), flags_for(info, false));
}

bool accept_number(Element& element, const PropertyInfo& info, Range range, double value) {
  const bool within = value >= range.lowest && value <= range.highest;
  element.refuse(info.name, within ? ""
                                   : fmt::format("{}={} is outside {} to {}. {}", info.name, value,
                                                 range.lowest, range.highest, info.description));
  return within;
}

}  // namespace dsv
