#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

#include "dsv/image/size.h"
#include "gstcxx/refs.h"

namespace dsv {

// A gst-launch line, kept as words so that users' text stays one value in it and in a shell.
class Launch {
 public:
  // Links an element, or a caps filter, to what is there.
  Launch& then(std::string_view element);
  Launch& then(const Launch& more);
  // Links the user's own launch text, as it is.
  Launch& then_fragment(std::string_view fragment);
  // Starts from the named tee.
  Launch& branch(std::string_view tee, const Launch& more);

  // Sets a property of the last element.
  template <class Value>
  Launch& set(std::string_view property, const Value& value) {
    return set_text(property, fmt::format("{}", value));
  }

  bool empty() const { return words_.empty(); }
  std::string description() const;
  // For showing, so without passwords.
  std::string shell_command() const;

  // Throws for an element that is missing, and for a property that is unknown or unreadable.
  ObjectRef<GstElement> build() const;
  // Also starts the elements, which checks their values, and shows each to `inspect` meanwhile.
  // Needs a line with no source.
  void check(const std::function<void(GstElement*)>& inspect = {}) const;

 private:
  Launch& set_text(std::string_view property, std::string_view value);

  std::vector<std::string> words_;
};

// Stretches the whole picture to this size.
Launch scale_to(Size size);

// Starts GStreamer, with the dsv plugin that belongs to this command if the registry has none.
void start_gstreamer();

}  // namespace dsv
