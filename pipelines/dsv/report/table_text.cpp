#include <fmt/format.h>

#include "report/markup.h"
#include "report/tables.h"

namespace dsv {
namespace {

std::string whole_text(const Table::Entry& entry) {
  return entry.aside.empty() ? entry.text : entry.text + " " + entry.aside;
}

std::vector<std::vector<std::string>> as_grid(const Table& table) {
  std::vector<std::vector<std::string>> grid{table.header};
  for (const auto& row : table.rows)
    std::ranges::transform(row, std::back_inserter(grid.emplace_back()), whole_text);
  return grid;
}

std::string latex_text(std::string_view text) {
  static const std::map<char, std::string_view> kNamed{
      {'\\', "\\textbackslash{}"}, {'^', "\\textasciicircum{}"}, {'~', "\\textasciitilde{}"},
      {'<', "\\textless{}"},       {'>', "\\textgreater{}"},     {'|', "\\textbar{}"}};
  // At the start of a row, these two would belong to the line break before it.
  std::string escaped = text.find_first_of("[*") == 0 ? "{}" : "";
  for (const char c : text) {
    if (std::string_view("&%$#_{}").find(c) != std::string_view::npos) escaped += '\\';
    escaped += kNamed.contains(c) ? std::string(kNamed.at(c)) : std::string(1, c);
  }
  return escaped;
}

std::string csv_field(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  std::string field = value;
  // A spreadsheet would run it as a formula.
  if (field.find_first_of("=+-@") == 0) field.insert(0, "'");
  if (field.find_first_of(",;\"\r\n\t") == std::string::npos) return field;
  return fmt::format("\"{}\"", fmt::join(split(field, '"'), "\"\""));
}

}  // namespace

std::string plain_text(const Table& table) {
  const auto grid = as_grid(table);
  std::vector<size_t> widths(table.header.size());
  for (const auto& row : grid) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max<size_t>(widths[i], g_utf8_strlen(row[i].c_str(), -1));
  }
  std::string text;
  for (const auto& row : grid) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
    text += fmt::format("{}\n", trim(line));
  }
  return text;
}

std::string html(const Table& table) {
  std::string markup = R"(<div class="scroll"><table><thead><tr>)";
  for (const std::string& name : table.header) markup += fmt::format("<th>{}</th>", escape(name));
  markup += "</tr></thead><tbody>\n";
  for (const auto& row : table.rows) {
    markup += "<tr>";
    for (const auto& [text, aside] : row) {
      markup += fmt::format("<td>{}{}</td>", escape(text),
                            aside.empty() ? "" : " <small>" + escape(aside) + "</small>");
    }
    markup += "</tr>\n";
  }
  return markup + "</tbody></table></div>\n";
}

std::string latex(const Table& table) {
  std::string text = fmt::format("\\begin{{tabular}}{{l{}}}\n\\hline\n",
                                 std::string(table.header.size() - 1, 'c'));
  bool header = true;
  for (auto row : as_grid(table)) {
    std::ranges::transform(row, row.begin(), latex_text);
    text += fmt::format("{} \\\\\n{}", fmt::join(row, " & "),
                        std::exchange(header, false) ? "\\hline\n" : "");
  }
  return text + "\\hline\n\\end{tabular}\n";
}

std::string results_csv(const Json& results) {
  static constexpr std::array kCellKeys{
      "level", "status",    "accuracy",      "accuracy_low", "accuracy_high", "ap50",
      "ap",    "threshold", "recall",        "fppi",         "psnr",          "psnr_rgb",
      "kbps",  "coding",    "person_height", "mean_level"};
  static constexpr std::array kTrackingKeys{
      "success_auc",       "success_25", "precision_20", "precision_auc", "mean_iou",
      "mean_center_error", "hota",       "mota",         "motp",          "idf1"};
  std::string csv = fmt::format("sequence,method,axis,{},labelled_by,format,task,{}\n",
                                fmt::join(kCellKeys, ","), fmt::join(kTrackingKeys, ","));
  for (const Json& sequence : results.at("sequences")) {
    for (const Json* result : results_for(results, sequence)) {
      for_each_cell(*result, [&](const std::string& axis, const Json& cell) {
        std::vector<std::string> row{csv_field(sequence.at("name")),
                                     csv_field(result->at("method")), csv_field(axis)};
        for (const char* key : kCellKeys) row.push_back(csv_field(cell.value(key, Json())));
        row.insert(row.end(),
                   {csv_field(sequence.at("labels").at("labelled_by")),
                    csv_field(results.at("format")), std::string(task_name(task_of(*result)))});
        for (const char* key : kTrackingKeys) row.push_back(csv_field(cell.value(key, Json())));
        csv += fmt::format("{}\n", fmt::join(row, ","));
      });
    }
  }
  return csv;
}

}  // namespace dsv
