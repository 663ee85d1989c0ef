#pragma once

#include <map>
#include <string>
#include <vector>

#include "dsv/support/files.h"

namespace dsv {

// A MATLAB value, as far as models use them.
struct MatNode {
  enum class Kind { kOther, kNumbers, kText, kList, kStruct };

  Kind kind = Kind::kOther;
  size_t count = 0;
  size_t rows = 0;
  std::vector<double> numbers;  // Column by column; for text, the characters' codes.
  std::vector<MatNode> items;  // Of a cell array, or of a struct array with other than one element.
  std::map<std::string, MatNode, std::less<>> fields;
};

// The module "matlab" offers this as dsv_read_mat. It throws with the cause alone.
using ReadMat = void(const fs::path& path, const std::string& variable, MatNode& value);

}  // namespace dsv
