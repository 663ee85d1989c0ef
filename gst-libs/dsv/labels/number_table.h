#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "dsv/support/files.h"

namespace dsv {

inline constexpr size_t kMaxLabelMegabytes = 512;

struct TableRow {
  int line;
  std::span<const double> values;  // An empty field is NaN.
  // The names above the first row, in lower case, if it has as many as the row has fields.
  std::span<const std::string> header;
};

// Reads rows of numbers as programs and spreadsheets save them: separated by commas, semicolons,
// tabs or spaces, perhaps quoted, among empty rows and comments, under a title and a header.
// An Error from `consume` gains the file's name and the line.
void read_number_table(const fs::path& path, const std::function<void(const TableRow&)>& consume);

}  // namespace dsv
