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
  std::span<const std::string_view> fields;
  std::span<const std::string> header;  // The names above the first row, if any, in lower case.

  // Of a column that the row has. An empty field is NaN. Throws for text.
  double number(size_t column) const;
};

// Reads rows of numbers as programs and spreadsheets save them: separated by commas, semicolons,
// tabs or spaces, perhaps quoted, among empty rows and comments, under a title and a header.
// An Error from `consume` gains the file's name and the line.
void read_number_table(const fs::path& path, const std::function<void(const TableRow&)>& consume);

}  // namespace dsv
