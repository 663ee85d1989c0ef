#include "study/store.h"

#include <unistd.h>

#include "dsv/support/error.h"

namespace dsv {
namespace {

constexpr int kFormat = 1;
constexpr size_t kKeyLength = 32;

}  // namespace

std::string Store::key(const Json& inputs) {
  return sha256_of_text(inputs.dump()).substr(0, kKeyLength);
}

fs::path Store::attachment(const std::string& key, std::string_view extension) const {
  // Keys also come from results files, which must not lead out of the store.
  if (key.size() != kKeyLength || key.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error("\"{}\" is not a key of the store", key);
  }
  return folder_ / (key + std::string(extension));
}

void Store::put(const std::string& key, Json record, std::string_view extension) const {
  record["format"] = kFormat;
  if (!extension.empty()) record["sha256"] = sha256_of_file(attachment(key, extension));
  write_file(attachment(key, ".json"), record.dump(1) + "\n");
}

std::optional<Json> Store::get(const std::string& key, std::string_view extension) const {
  if (!fs::exists(attachment(key, ".json"))) return std::nullopt;
  Json record = Json::parse(read_file(attachment(key, ".json"), 1), nullptr, false);
  if (!record.is_object() || record["format"] != kFormat) return std::nullopt;
  if (extension.empty()) return record;
  const fs::path file = attachment(key, extension);
  if (!fs::exists(file) || record["sha256"] != sha256_of_file(file)) return std::nullopt;
  return record;
}

FolderLock::FolderLock(const fs::path& study_folder) {
  const fs::path store = Store(study_folder).folder();
  make_folder(store);
  file_.reset(fopen((store / "lock").c_str(), "ae"));
  if (!file_) throw Error("cannot write in {}: {}", store.string(), g_strerror(errno));
  // Unlike flock, this lock does not pass to child processes, so it ends with a killed study.
  if (lockf(fileno(file_.get()), F_TLOCK, 0) != 0) {
    if (errno != EACCES && errno != EAGAIN)
      throw Error("cannot lock {}: {}", store.string(), g_strerror(errno));
    throw Error("another dsv is writing to {}; wait for it, or choose another folder",
                study_folder.string());
  }
  std::error_code failure;
  for (const fs::path& folder : {study_folder, store, study_folder / "figures"}) {
    for (const auto& entry : fs::directory_iterator(folder, failure)) {
      if (entry.path().string().ends_with(AtomicFile::kDraftSuffix)) fs::remove(entry);
    }
  }
}

}  // namespace dsv
