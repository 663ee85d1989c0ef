#pragma once

#include <limits>
#include <optional>
#include <type_traits>

#include "common/element.h"

namespace dsv {

// An element's property values. Streaming code takes a copy for each frame, so that no lock is
// held over pixel work. `Settings{}` has the defaults.
template <class Settings>
class HasSettings {
 public:
  Settings settings() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
  }

  template <class Value>
  void change(Value Settings::*member, Value value) {
    const std::scoped_lock lock(mutex_);
    settings_.*member = std::move(value);
  }

 private:
  mutable std::mutex mutex_;
  Settings settings_;
};

// When a new value takes effect.
enum class Applies { kAtStart, kAtOnce };

struct PropertyInfo {
  const char* name;
  const char* description;
  Applies applies = Applies::kAtStart;
};

struct Range {
  double lowest;
  double highest;
};

// The default of a score threshold, which has no value to spare for "unset".
inline constexpr double kUnsetThreshold = std::numeric_limits<float>::lowest();
inline constexpr Range kAnyThreshold{kUnsetThreshold, std::numeric_limits<float>::max()};

inline std::optional<float> threshold_if_set(double value) {
  return value == kUnsetThreshold ? std::nullopt : std::optional(static_cast<float>(value));
}

GParamSpec* make_spec(const PropertyInfo& info, double initial, Range range);
GParamSpec* make_spec(const PropertyInfo& info, int initial, Range range);
GParamSpec* make_spec(const PropertyInfo& info, bool initial, Range unused);
GParamSpec* make_spec(const PropertyInfo& info, const std::string& initial, Range unused);

inline void to_gvalue(double value, GValue* to) { g_value_set_double(to, value); }
inline void to_gvalue(int value, GValue* to) { g_value_set_int(to, value); }
inline void to_gvalue(bool value, GValue* to) { g_value_set_boolean(to, value ? TRUE : FALSE); }
inline void to_gvalue(const std::string& value, GValue* to) {
  g_value_set_string(to, value.empty() ? nullptr : value.c_str());
}

inline void from_gvalue(const GValue* from, double& value) { value = g_value_get_double(from); }
inline void from_gvalue(const GValue* from, int& value) { value = g_value_get_int(from); }
inline void from_gvalue(const GValue* from, bool& value) {
  value = g_value_get_boolean(from) != FALSE;
}
inline void from_gvalue(const GValue* from, std::string& value) {
  value = take_string(g_value_dup_string(from));
}

// Tells the element whether it has to refuse the value, and returns true if not.
bool accept_number(Element& element, const PropertyInfo& info, Range range, double value);

// A property kept in `member`. Numbers need a range.
template <class Settings, class Value>
Property property(Value Settings::*member, const PropertyInfo& info, Range range = {}) {
  const auto get = [member](Element& element, GValue* to) {
    to_gvalue(dynamic_cast<HasSettings<Settings>&>(element).settings().*member, to);
  };
  const auto set = [=](Element& element, const GValue* from) {
    Value value;
    from_gvalue(from, value);
    if constexpr (std::is_same_v<Value, int> || std::is_same_v<Value, double>) {
      if (!accept_number(element, info, range, value)) return;
    }
    dynamic_cast<HasSettings<Settings>&>(element).change(member, std::move(value));
  };
  static const Settings kDefaults;
  return {make_spec(info, kDefaults.*member, range), get, set};
}

}  // namespace dsv
