#pragma once

#include <glib.h>

#include <memory>
#include <string>

namespace dsv {

template <auto release>
struct Releaser {
  template <class T>
  void operator()(T* pointer) const {
    release(pointer);
  }
};

// Owns an object of a C library, and gives it to `release` at the end.
template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

// Takes over a string that GLib allocated; null becomes empty.
inline std::string take_string(gchar* text) {
  const Owned<gchar, g_free> owner(text);
  return text != nullptr ? text : "";
}

// The GError that a GLib call may leave.
class ErrorSlot {
 public:
  ErrorSlot() = default;
  ErrorSlot(const ErrorSlot&) = delete;
  ErrorSlot& operator=(const ErrorSlot&) = delete;
  ~ErrorSlot() { g_clear_error(&error_); }

  GError** out() { return &error_; }
  explicit operator bool() const { return error_ != nullptr; }
  std::string message() const { return error_ != nullptr ? error_->message : ""; }

 private:
  GError* error_ = nullptr;
};

}  // namespace dsv
