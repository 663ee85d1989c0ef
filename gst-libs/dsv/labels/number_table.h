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
  double number_or_nan(size_t column) const;
};

// Throws if `value`, read from this column, is too large for one.
float pixel_position(double value, size_t column);

inline constexpr size_t kNoColumn = SIZE_MAX;

// Of `names`, with spaces between, the first that the header has decides.
size_t find_column(std::span<const std::string> header, std::string_view names);

// Rows of numbers as programs and spreadsheets save them: separated by commas, semicolons, tabs
// or spaces, perhaps quoted, among empty rows and comments, under a title and a header.
class NumberTable {
 public:
  // Reads the file once, so it may be a pipe.
  explicit NumberTable(const fs::path& path);

  const fs::path& path() const { return path_; }
  // An Error from `consume` gains the file's name and the line.
  void for_each_row(const std::function<void(const TableRow&)>& consume,
                    size_t most_rows = SIZE_MAX) const;

 private:
  fs::path path_;
  std::string text_;
};

}  // namespace dsv
