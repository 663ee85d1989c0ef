#include "dsv/labels/number_table.h"

#include <algorithm>
#include <cmath>

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {
namespace {

constexpr size_t kMaxLinesAboveTable = 20;
constexpr size_t kMaxLineLength = 4096;

using Fields = std::vector<std::string_view>;

// A comma is the separator only if nothing else is; otherwise it is a decimal comma.
char separator_of(std::string_view line) {
  for (const char separator : {';', '|'}) {
    if (line.find(separator) != std::string_view::npos) return separator;
  }
  if (line.find('\t') != std::string_view::npos) {
    // Each number, and they are one more than the tabs, may have a decimal comma.
    const auto spare = std::ranges::count(line, '\t') - std::ranges::count(line, ',');
    if (spare > 0 || (spare >= -1 && line.find(",\t") == std::string_view::npos)) return '\t';
  }
  return line.find(',') != std::string_view::npos ? ',' : ' ';
}

// Leaves out empty fields at the end, as spreadsheets pad rows with them.
void split_fields(std::string_view line, char separator, Fields& fields) {
  fields.clear();
  bool quoted = false;
  size_t start = 0;
  for (size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || line[i] != separator)) continue;
    const std::string_view field = trim(line.substr(start, i - start), " \t\"");
    if (separator != ' ' || !field.empty()) fields.push_back(field);
    start = i + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::optional<double> parse_field(std::string_view field) {
  if (field.empty()) return NAN;
  if (const auto value = parse_number(field)) return value;
  std::string with_point(field);
  std::ranges::replace(with_point, ',', '.');
  return parse_number(with_point);
}

// A title may begin with a year, and a damaged row with anything: the majority decides.
bool is_mostly_numbers(const Fields& fields) {
  const auto number = [](std::string_view field) { return !field.empty() && parse_field(field); };
  return 2 * std::ranges::count_if(fields, number) > std::ssize(fields);
}

// A spreadsheet's #N/A or #REF! is a damaged row.
bool is_comment(const Fields& fields) {
  const std::string_view first = fields[0];
  const bool error_cell = first == "#N/A" || first.ends_with('!') || first.ends_with('?');
  return first.starts_with('#') && !(error_cell && is_mostly_numbers(fields));
}

class TableParser {
 public:
  explicit TableParser(const std::function<void(const TableRow&)>& consume) : consume_(consume) {}

  void take_line(std::string_view line, int number) {
    if (line.size() > kMaxLineLength) {
      throw Error("a line of over {} characters is not a row of boxes", kMaxLineLength);
    }
    const char separator = separator_of(line);
    split_fields(line, separator, fields_);
    if (fields_.empty()) return;
    if (rows_ == 0 && !is_mostly_numbers(fields_)) {
      if (++lines_above_ > kMaxLinesAboveTable) throw Error("there is still no row of numbers");
      header_separator_ = separator;
      header_.clear();
      for (const auto field : fields_) header_.push_back(lower_case(trim(field, "# <>")));
      return;
    }
    if (is_comment(fields_)) return;
    // What stood above may have been only a title.
    const bool spaced = separator == ' ';
    if (rows_ == 0 &&
        (separator != header_separator_ || (spaced && header_.size() != fields_.size())))
      header_.clear();
    ++rows_;

    consume_({number, fields_, header_});
  }

  size_t rows() const { return rows_; }
  // A header alone is an empty table; other text is some other kind of file.
  bool holds_only_text() const { return rows_ == 0 && lines_above_ > 0 && header_.size() < 4; }

 private:
  const std::function<void(const TableRow&)>& consume_;
  Fields fields_;
  std::vector<std::string> header_;
  char header_separator_ = 0;
  size_t lines_above_ = 0;
  size_t rows_ = 0;
};

}  // namespace

double TableRow::number(size_t column) const {
  if (const auto value = parse_field(fields[column])) return *value;
  throw Error("\"{}\" in column {} is not a number", valid_utf8(fields[column].substr(0, 40)),
              column + 1);
}

double TableRow::number_or_nan(size_t column) const {
  return parse_field(fields[column]).value_or(NAN);
}

float pixel_position(double value, size_t column) {
  constexpr double kMaxCoordinate = 1e6;
  if (std::abs(value) > kMaxCoordinate)
    throw Error("{} in column {} is too large for a pixel position", value, column + 1);
  return static_cast<float>(value);
}

size_t find_column(std::span<const std::string> header, std::string_view names) {
  for (const std::string_view name : split(names, ' ')) {
    for (size_t column = 0; column < header.size(); ++column) {
      const auto same = [](char a, char b) { return (a == ' ' || a == '-' ? '_' : a) == b; };
      if (std::ranges::equal(header[column], name, same)) return column;
    }
  }
  return kNoColumn;
}

NumberTable::NumberTable(const fs::path& path)
    : path_(path), text_(read_file(path, kMaxLabelMegabytes)) {
  if (text_.find('\0') != std::string::npos) {
    throw Error("{} is not UTF-8 text; save it as such", path.string());
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  const std::string_view text = trim(text_);
  if (text.starts_with('{') || text.starts_with("[") || text.starts_with("<?")) {
    throw Error("{} holds JSON or XML, not rows of numbers as in MOT text", path.string());
  }
}

void NumberTable::for_each_row(const std::function<void(const TableRow&)>& consume,
                               size_t most_rows) const {
  TableParser parser(consume);
  std::string_view text = text_;
  for (int line = 1; !text.empty() && parser.rows() < most_rows; ++line) {
    // Cut short, or a file with only one kind of line end would be searched to its end each time.
    std::string_view row = text.substr(0, kMaxLineLength + 1);
    row = row.substr(0, row.find('\n'));
    row = row.substr(0, row.find('\r'));
    try {
      parser.take_line(row, line);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path_.string(), line, error.what());
    }
    text.remove_prefix(row.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  if (parser.holds_only_text()) throw Error("{} has no rows of numbers", path_.string());
}

}  // namespace dsv
