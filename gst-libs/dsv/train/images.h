#pragma once

#include <vector>

#include "dsv/image/rgb_image.h"
#include "dsv/support/files.h"

namespace dsv::training {

struct ImageList {
  std::vector<fs::path> paths;
  size_t other_files = 0;
};

// The images in and below each folder, by name, known by their extension in any letter case.
// Hidden files and folders are passed over. Throws if a folder has none.
ImageList list_images(const std::vector<std::string>& folders);

// Upright by its orientation tag, and with any transparency laid over mid-grey.
RgbImage read_image(const fs::path& path);

}  // namespace dsv::training
