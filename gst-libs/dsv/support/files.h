#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "dsv/support/owned.h"

namespace dsv {

namespace fs = std::filesystem;

// Refuses a file of more than `max_megabytes`.
std::string read_file(const fs::path& path, size_t max_megabytes);

// Whether two paths lead to one file, or would once it is written.
bool same_file(const fs::path& a, const fs::path& b);

// A device, a pipe, or a name such as /dev/stdout for a file that is already open.
bool is_stream(const fs::path& path);

std::string sha256_of_text(std::string_view text);
std::string sha256_of_file(const fs::path& path);

// A file that appears whole on commit(), or not at all. Until then any older one is untouched.
class AtomicFile {
 public:
  explicit AtomicFile(const fs::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

  // Ends the name of a file not yet committed, which a killed process leaves behind.
  static constexpr std::string_view kDraftSuffix = ".dsv-draft";

 private:
  [[noreturn]] void fail() const;

  fs::path path_;
  std::string draft_;  // Empty for a device or a pipe, which is written directly.
  Owned<FILE, fclose> stream_;
};

// Text that may outgrow memory, held in a nameless temporary file.
class Spool {
 public:
  Spool();
  void write(std::string_view bytes);
  // Lets a process that shares the file read what this one has written.
  void flush();
  void copy_to(AtomicFile& file);
  std::string text();

 private:
  Owned<FILE, fclose> stream_;
};

// With any folders above it.
void make_folder(const fs::path& path);

void write_file(const fs::path& path, std::string_view bytes);

}  // namespace dsv
