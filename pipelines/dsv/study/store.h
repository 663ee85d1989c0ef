#pragma once

#include <optional>

#include "dsv/support/files.h"
#include "study/json.h"

namespace dsv {

// The finished work of a study's folder, from which every score derives. An entry is a JSON
// record, named by the checksum of all that went into it, and perhaps one attached file. The
// record is written last and holds the attachment's checksum, so an entry is whole or absent.
class Store {
 public:
  static constexpr std::string_view kBoxes = ".txt";
  static constexpr std::string_view kPicture = ".jpg";

  explicit Store(const fs::path& study_folder) : folder_(study_folder / "store") {}

  const fs::path& folder() const { return folder_; }
  // Whether the results and the report beside the store are a study's own, and so may be replaced.
  bool has_reported() const { return fs::exists(folder_ / "reported"); }
  void mark_reported() const { write_file(folder_ / "reported", ""); }

  static std::string key(const Json& inputs);
  fs::path attachment(const std::string& key, std::string_view extension) const;

  // The attachment, if `extension` names one, is in place already.
  void put(const std::string& key, Json record, std::string_view extension = {}) const;
  std::optional<Json> get(const std::string& key, std::string_view extension = {}) const;

 private:
  fs::path folder_;
};

// Makes a study's folder and keeps other writers out of it, until this process ends.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& study_folder);

 private:
  Owned<FILE, fclose> file_;
};

}  // namespace dsv
