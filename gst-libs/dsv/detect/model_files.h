#pragma once

#include <vector>

#include "dsv/detect/detector.h"
#include "dsv/support/files.h"

namespace dsv {

// Where `dsv fetch` puts a file.
fs::path cached_path(const DetectorKind& kind, const PublishedFile& file);

bool is_intact(const fs::path& path, const PublishedFile& file);

// The first file of a published model, from the first folder of DSV_MODEL_PATH that has it, else
// from the cache. It may be missing or damaged.
fs::path published_path(const DetectorKind& kind);

// The file for DetectorSettings::model: `chosen` if the user gave one, else the published model,
// else none. Throws, with the remedy, if it is missing or is not the published file.
std::string resolve_model(const DetectorKind& kind, const std::string& chosen);

// A resolved model and the files that belong to it.
std::vector<fs::path> model_files(const DetectorKind& kind, const fs::path& model);

}  // namespace dsv
