#include "study/launch.h"

#include <fmt/format.h>

#include <algorithm>

#include "dsv/support/error.h"
#include "dsv/support/files.h"
#include "embedded.h"
#include "gstcxx/introspect.h"

namespace dsv {
namespace {

bool is_plain(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return g_ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos;
  });
}

}  // namespace

Launch& Launch::then(std::string_view element) {
  if (!empty()) words_.emplace_back("!");
  words_.emplace_back(element);
  return *this;
}

Launch& Launch::then(const Launch& more) {
  if (!empty() && !more.empty()) words_.emplace_back("!");
  words_.insert(words_.end(), more.words_.begin(), more.words_.end());
  return *this;
}

// gst-launch escapes a space within an argument, and puts one between each two.
Launch& Launch::then_fragment(std::string_view fragment) {
  Launch more;
  for (const std::string_view word : split(fragment, ' ')) more.words_.emplace_back(word);
  return then(more);
}

Launch& Launch::branch(std::string_view tee, const Launch& more) {
  words_.push_back(fmt::format("{}.", tee));
  return then(more);
}

Launch& Launch::set_text(std::string_view property, std::string_view value) {
  if (!is_plain(property, "-_")) throw Error("\"{}\" is not a property's name", property);
  std::string word = fmt::format("{}=", property);
  if (is_plain(value, "-_./:%+")) {
    word += value;
  } else {
    word += '"';
    for (const char c : value) {
      if (c == '"' || c == '\\') word += '\\';
      word += c;
    }
    word += '"';
  }
  words_.push_back(word);
  return *this;
}

std::string Launch::description() const { return fmt::format("{}", fmt::join(words_, " ")); }

std::string Launch::shell_command() const {
  std::string command = "gst-launch-1.0";
  for (const std::string& word : words_) {
    const bool plain = word == "!" || is_plain(word, "-_./:%+=,");
    command += " " + (plain ? word : take_string(g_shell_quote(word.c_str())));
  }
  return without_passwords(command);
}

ObjectRef<GstElement> Launch::build() const {
  ErrorSlot error;
  auto built = sink_floating(gst_parse_launch_full(description().c_str(), nullptr,
                                                   GST_PARSE_FLAG_FATAL_ERRORS, error.out()));
  if (error) throw Error("{}", error.message());
  return built;
}

void Launch::check(const std::function<void(GstElement*)>& inspect) const {
  const auto pipeline = Launch().then("identity").then(*this).then("identity").build();
  const bool failed =
      gst_element_set_state(pipeline.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE;
  const ObjectRef<GstBus> bus(gst_element_get_bus(pipeline.get()));
  const MessageRef error(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR));
  if (!failed && inspect) {
    for (const auto& element :
         collect<GstElement>(gst_bin_iterate_recurse(GST_BIN(pipeline.get()))))
      inspect(element.get());
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  if (failed) throw Error("{}", error ? error_text(error.get()) : "the elements do not start");
}

// videoscale's default method aliases.
Launch scale_to(Size size) {
  return Launch()
      .then("videoscale")
      .set("method", "bilinear2")
      .set("add-borders", false)
      .then(fmt::format("video/x-raw,width={},height={}", size.width, size.height));
}

void start_gstreamer() {
  gst_init(nullptr, nullptr);
  if (ObjectRef<GstPlugin>(gst_registry_find_plugin(gst_registry_get(), "dsv"))) return;
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& plugins :
       {folder / ".." / embedded::kPluginFolder, folder / "../../plugins"}) {
    if (ObjectRef<GstPlugin>(gst_plugin_load_file((plugins / "libgstdsv.so").c_str(), nullptr)))
      return;
  }
  throw Error("GStreamer cannot find the dsv plugin; add its folder to GST_PLUGIN_PATH");
}

}  // namespace dsv
