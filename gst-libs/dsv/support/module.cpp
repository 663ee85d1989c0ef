#include "dsv/support/module.h"

#include <dlfcn.h>
#include <link.h>

#include "dsv/support/error.h"

namespace dsv {
namespace {

// Of the plugin or the program that this code is linked into.
fs::path own_folder() {
  Dl_info info;
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(own_folder), &info, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool library = object != nullptr && *object->l_name != '\0';
  return fs::canonical(library ? object->l_name : "/proc/self/exe").parent_path();
}

}  // namespace

std::optional<Module> Module::find(std::string_view name) {
  static const fs::path from = own_folder();
  // From the installed plugin and command; in a build, from the plugin or a test, and the command.
  for (const char* folder : {"../dsv", DSV_MODULES_FROM_BINDIR, "../gst-libs/dsv/modules",
                             "../../gst-libs/dsv/modules"}) {
    const fs::path path = from / folder / fmt::format("libdsv-{}.so", name);
    if (fs::exists(path)) return Module(path.lexically_normal());
  }
  return std::nullopt;
}

Module Module::require(std::string_view name) {
  if (auto found = find(name)) return *found;
  throw Error("libdsv-{}.so is missing from {}; build or install dsv again", name,
              own_folder().parent_path().string());
}

void* Module::symbol(const char* name) const {
  void* const library = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const address = library != nullptr ? dlsym(library, name) : nullptr;
  if (address == nullptr) throw Error("cannot load {}: {}", path_.string(), dlerror());
  return address;
}

}  // namespace dsv
