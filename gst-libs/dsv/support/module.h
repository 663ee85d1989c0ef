#pragma once

#include <optional>

#include "dsv/support/files.h"

// Marks a function that a module offers.
#define DSV_MODULE_ENTRY extern "C" __attribute__((visibility("default")))

namespace dsv {

// A part of dsv that links a library which is slow to load, and so is loaded only when it is
// needed. Its sources are in dsv/modules. Once loaded, it stays.
class Module {
 public:
  // Nothing if this build has no such module.
  static std::optional<Module> find(std::string_view name);
  // Throws if it has none.
  static Module require(std::string_view name);

  const fs::path& path() const { return path_; }

  template <class Function>
  Function* entry(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  explicit Module(fs::path path) : path_(std::move(path)) {}
  void* symbol(const char* name) const;

  fs::path path_;
};

}  // namespace dsv
