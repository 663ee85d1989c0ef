#include <unistd.h>

#include "cli/commands.h"
#include "dsv/detect/model_files.h"
#include "dsv/support/download.h"

namespace dsv {
namespace {

std::string url_of(const PublishedFile& file, std::string_view mirror) {
  if (mirror.empty()) mirror = kModelHost;
  while (mirror.ends_with('/')) mirror.remove_suffix(1);
  return fmt::format("{}/{}", mirror, file.location);
}

// Held in memory, so that nothing unchecked reaches the disk, even if we are killed.
std::string download(const std::string& url, const PublishedFile& file) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const size_t step = terminal ? 1 : 25;
  std::string bytes;
  size_t shown = 0;
  const auto receive = [&](std::string_view more) {
    if (bytes.size() + more.size() > file.bytes)
      throw Error("the reply is longer than the published {} bytes", file.bytes);
    bytes += more;
    const size_t percent = 100 * bytes.size() / file.bytes / step * step;
    if (percent == std::exchange(shown, percent)) return;
    fmt::print(stderr, "  {}: {}% of {} kB{}", file.name(), percent, file.bytes / 1000,
               terminal && percent < 100 ? "\r" : "\n");
  };
  try {
    Module::require("download").entry<decltype(dsv_download)>("dsv_download")(url, receive);
    if (bytes.size() < file.bytes)
      throw Error("the reply ends after {} of {} bytes", bytes.size(), file.bytes);
    if (const std::string found = sha256_of_text(bytes); found != file.sha256)
      throw Error("its checksum is {}, not the published {}", found, file.sha256);
  } catch (const Error& error) {
    throw Error("cannot download {}: {}", url, error.what());
  }
  return bytes;
}

void fetch(const DetectorKind& kind, const std::string& mirror) {
  fmt::print("{}\n  licence: {}\n", kind.name, kind.published->licence);
  for (const PublishedFile& file : kind.published->files) {
    fflush(stdout);
    const fs::path path = cached_path(kind, file);
    const bool present = is_intact(path, file);
    if (!present) {
      const std::string bytes = download(url_of(file, mirror), file);
      make_folder(path.parent_path());
      write_file(path, bytes);
    }
    fmt::print("  {} {}\n", present ? "already at" : "saved as", path.string());
  }
}

}  // namespace

int fetch_command(const FetchRequest& request) {
  std::vector<const DetectorKind*> kinds;
  for (const std::string& name : request.names) {
    kinds.push_back(&find_detector(name));
    if (kinds.back()->published == nullptr)
      throw Error("{} has no published model to fetch; `dsv list` shows which have", name);
  }
  for (const DetectorKind& kind : detector_kinds()) {
    if (request.all && kind.published != nullptr) kinds.push_back(&kind);
  }
  int status = EXIT_SUCCESS;
  for (const DetectorKind* kind : kinds) {
    try {
      fetch(*kind, request.mirror);
    } catch (const Error& error) {
      fmt::print(stderr, "dsv: {}\n", without_passwords(error.what()));
      status = EXIT_FAILURE;
    }
  }
  return status;
}

}  // namespace dsv
