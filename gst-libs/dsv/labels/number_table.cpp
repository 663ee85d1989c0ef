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
  const auto commas = std::ranges::count(line, ',');
  const auto tabs = std::ranges::count(line, '\t');
  if (tabs > commas) return '\t';
  return commas > 0 ? ',' : ' ';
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
    if (!in_table_ && !is_mostly_numbers(fields_)) {
      if (++lines_above_ > kMaxLinesAboveTable) throw Error("there is still no row of numbers");
      header_separator_ = separator;
      header_.clear();
      for (const auto field : fields_) header_.push_back(lower_case(trim(field, "# <>")));
      return;
    }
    if (fields_[0].starts_with('#')) return;
    // What stood above may have been only a title.
    const bool spaced = separator == ' ';
    if (!in_table_ &&
        (separator != header_separator_ || (spaced && header_.size() != fields_.size())))
      header_.clear();
    in_table_ = true;

    consume_({number, fields_, header_});
  }

  // A header alone is an empty table; other text is some other kind of file.
  bool holds_only_text() const { return !in_table_ && lines_above_ > 0 && header_.size() < 4; }

 private:
  const std::function<void(const TableRow&)>& consume_;
  Fields fields_;
  std::vector<std::string> header_;
  char header_separator_ = 0;
  size_t lines_above_ = 0;
  bool in_table_ = false;
};

}  // namespace

double TableRow::number(size_t column) const {
  if (const auto value = parse_field(fields[column])) return *value;
  throw Error("\"{}\" in column {} is not a number", valid_utf8(fields[column].substr(0, 40)),
              column + 1);
}

void read_number_table(const fs::path& path, const std::function<void(const TableRow&)>& consume) {
  const std::string content = read_file(path, kMaxLabelMegabytes);
  std::string_view text = content;
  if (text.find('\0') != std::string_view::npos) {
    throw Error("{} is not UTF-8 text; save it as such", path.string());
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (trim(text).starts_with('{') || trim(text).starts_with("[") || trim(text).starts_with("<?")) {
    throw Error("{} holds JSON or XML, not rows of numbers as in MOT text", path.string());
  }

  TableParser parser(consume);
  for (int line = 1; !text.empty(); ++line) {
    const size_t length =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    try {
      parser.take_line(text.substr(0, length), line);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path.string(), line, error.what());
    }
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  if (parser.holds_only_text()) throw Error("{} has no rows of numbers", path.string());
}

}  // namespace dsv
