#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "gstcxx/refs.h"

namespace dsv {

// The C++ state of an element. The GObject owns it.
class Element {
 public:
  explicit Element(GstElement* element) : element_(element) {}
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  virtual ~Element() = default;

  template <class Derived>
  static Derived& of(gpointer element) {
    return static_cast<Derived&>(state_of(element));
  }

  GstElement* gst() const { return element_; }
  void warn(const std::string& text) const;

  // The barrier for every callback: an exception becomes an error on the bus, and false.
  template <class Work>
  bool guarded(const Work& work) const noexcept {
    try {
      work();
      return true;
    } catch (const std::exception& error) {
      post_error(error.what());
      return false;
    }
  }

  // A value out of range stops the stream until it is put right. An empty reason withdraws it.
  void refuse(const std::string& property, const std::string& reason);
  void throw_if_refused() const;

  // Applies any GstController bindings for this buffer.
  void sync_controls(const GstSegment& segment, const GstBuffer* buffer) const;

 private:
  static Element& state_of(gpointer element);
  void post_error(const char* text) const noexcept;

  GstElement* element_;
  mutable std::mutex refusals_mutex_;
  std::map<std::string, std::string> refusals_;
};

struct Property {
  GParamSpec* spec;
  std::function<void(Element&, GValue*)> get;
  std::function<void(Element&, const GValue*)> set;
};

// The GStreamer class that an element derives from, and what connects its virtual methods.
struct BaseClass {
  GType (*parent)();
  void (*connect)(GstElementClass*);
};

struct ElementType {
  const char* name;
  const char* title;
  const char* classification;
  const char* description;
  BaseClass base;
  const char* sink_caps;
  const char* source_caps = sink_caps;
  std::unique_ptr<Element> (*create)(GstElement*);
  std::vector<Property> (*properties)() = nullptr;
  void (*extend_class)(GstElementClass*) = nullptr;
};

template <class Derived>
std::unique_ptr<Element> create(GstElement* element) {
  return std::make_unique<Derived>(element);
}

bool register_element(GstPlugin* plugin, const ElementType& type);

}  // namespace dsv
