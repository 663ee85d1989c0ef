#include "dsv/detect/model_files.h"

namespace dsv {
namespace {

fs::path cache_folder() { return fs::path(g_get_user_cache_dir()) / "dsv" / "models"; }

void require_published(const DetectorKind& kind, const fs::path& path, const PublishedFile& file) {
  if (is_intact(path, file)) return;
  const bool cached = path == cached_path(kind, file);
  if (cached && !fs::exists(path)) {
    throw Error("the model of {0} is missing; run `dsv fetch {0}`, which puts it at {1}", kind.name,
                path.string());
  }
  throw Error("{} is {}; {}run `dsv fetch {}`, or give a model of your own with model=",
              path.string(), fs::exists(path) ? "damaged, or is not the published file" : "missing",
              cached ? "" : "take its folder out of DSV_MODEL_PATH and ", kind.name);
}

}  // namespace

fs::path cached_path(const DetectorKind& kind, const PublishedFile& file) {
  return cache_folder() / kind.name / file.name();
}

bool is_intact(const fs::path& path, const PublishedFile& file) {
  std::error_code missing;
  return fs::file_size(path, missing) == file.bytes && sha256_of_file(path) == file.sha256;
}

fs::path published_path(const DetectorKind& kind) {
  const PublishedFile& file = kind.published->files.front();
  const char* const folders = g_getenv("DSV_MODEL_PATH");
  for (const std::string_view folder : split(folders != nullptr ? folders : "", ':')) {
    fs::path path = fs::path(folder) / kind.name / file.name();
    std::error_code unreadable;
    if (!folder.empty() && fs::exists(path, unreadable)) return path;
  }
  return cached_path(kind, file);
}

std::string resolve_model(const DetectorKind& kind, const std::string& chosen) {
  if (!chosen.empty()) {
    if (kind.own_model == OwnModel::kRefused) throw Error("{} takes no model=", kind.name);
    for (const fs::path& path : model_files(kind, chosen)) {
      std::error_code failure;
      if (fs::is_regular_file(path, failure)) continue;
      throw Error("cannot read {}: {}", path.string(),
                  failure ? failure.message() : "it is not a file");
    }
    return chosen;
  }
  if (kind.own_model == OwnModel::kRequired) throw Error("{} needs model=FILE", kind.name);
  if (kind.published == nullptr) return {};
  const fs::path model = published_path(kind);
  for (const PublishedFile& file : kind.published->files)
    require_published(kind, model.parent_path() / file.name(), file);
  return model;
}

std::vector<fs::path> model_files(const DetectorKind& kind, const fs::path& model) {
  if (model.empty()) return {};
  std::vector<fs::path> files{model};
  if (kind.published == nullptr) return files;
  for (const PublishedFile& file : kind.published->files.subspan(1))
    files.push_back(fs::path(model).replace_extension(fs::path(file.name()).extension()));
  return files;
}

}  // namespace dsv
