#pragma once

#include "dsv/support/files.h"
#include "study/json.h"
#include "study/launch.h"

namespace dsv {

// What decides a method's boxes, besides its launch line and our plugin.
class Provenance {
 public:
  Provenance() = default;
  // Starts the elements to ask them, which also checks their settings and models. That happens in
  // a child process, since they may load a network and leave threads behind.
  Provenance(const Launch& elements, double timeout_seconds);

  // `files`, each with its `role`, `path` and `sha256`; and the versions of `runtimes`.
  const Json& record() const { return record_; }
  // The same without the paths.
  Json content() const;
  std::vector<std::string> paths() const;

  // Throws if one of the files has been written to since.
  void require_unchanged() const;

 private:
  Json record_;
  std::vector<std::pair<fs::path, fs::file_time_type>> times_;
};

}  // namespace dsv
