#pragma once

#include <map>

#include "dsv/detect/network/network.h"

namespace dsv::network {

// What an ONNX file says of itself. OpenCV has no way to ask for it.
struct OnnxHeader {
  Tensors inputs;  // With no values, and -1 for a side that is not fixed.
  std::map<std::string, std::string> metadata;
  std::vector<fs::path> weight_files;  // Of a model that keeps its weights outside.
};

// Throws for a file that is cut short or is not ONNX.
OnnxHeader read_onnx_header(const fs::path& path);

}  // namespace dsv::network
