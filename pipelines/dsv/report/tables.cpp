#include "report/tables.h"

namespace dsv {
namespace {

std::vector<std::string> figure_header(const Json& results, const std::string& first) {
  std::vector<std::string> header{first, "accuracy"};
  for (const Json& axis : results.at("axes")) header.push_back("S." + text(axis, "name"));
  return header;
}

}  // namespace

Table summary_table(const Json& results, const Json& sequence) {
  Table table{figure_header(results, "method")};
  for (const Json* result : results_for(results, sequence)) {
    auto& row = table.rows.emplace_back();
    row.push_back({text(*result, "method")});
    row.push_back(
        {figure(number(*result, "accuracy")), interval_text(result->at("accuracy_interval"))});
    for (const Json& axis : results.at("axes")) {
      const std::string name = text(axis, "name");
      const double value = number(result->at("stability"), name);
      const bool doubtful = result->at("stability_meaningful") != true && !std::isnan(value);
      row.push_back(
          {figure(value), doubtful ? "(not meaningful)"
                                   : interval_text(result->at("stability_interval").at(name))});
    }
  }
  return table;
}

Table comparison_table(const Json& results, const Json& sequence) {
  Table table{figure_header(results, "difference")};
  const auto entry = [](const Json& paired) -> Table::Entry {
    return {
        figure(number(paired, "difference")) + (paired.at("within_noise") == true ? " noise" : ""),
        interval_text(paired.at("interval"))};
  };
  for (const Json* pair : records_for(results.at("comparisons"), sequence)) {
    const std::vector<std::string> methods = pair->at("methods");
    auto& row = table.rows.emplace_back();
    row.push_back({fmt::format("{} minus {}", methods.at(0), methods.at(1))});
    row.push_back(entry(pair->at("accuracy")));
    for (const Json& axis : results.at("axes"))
      row.push_back(entry(pair->at("stability").at(text(axis, "name"))));
  }
  return table;
}

Table statistics_table(const Json& sequence) {
  const Json& people = sequence.at("people");
  return {{"sequence", "resolution", "frames/s", "mean height (px)", "Hvc", "people a frame",
           "labelled boxes"},
          {{{text(sequence, "name")},
            {fmt::format("{}x{}", number(sequence, "width"), number(sequence, "height"))},
            {fmt::format("{:.4g}", number(sequence, "fps"))},
            {figure(number(people, "mean_height"), 1)},
            {figure(number(people, "hvc"))},
            {figure(number(people, "per_frame"), 1)},
            {figure(number(people, "boxes"), 0)}}}};
}

Table cell_table(const Json& result) {
  Table table{{"axis", "level", "accuracy", "AP50", "recall", "FPPI", "luma PSNR", "kbit/s"}};
  for_each_cell(result, [&](const std::string& axis, const Json& cell) {
    const auto measure = [&](const char* key, int decimals) -> Table::Entry {
      return {std::isnan(number(cell, key)) ? "" : figure(number(cell, key), decimals)};
    };
    const Json range = cell.at("accuracy_low").is_null()
                           ? Json()
                           : Json{cell.at("accuracy_low"), cell.at("accuracy_high")};
    table.rows.push_back({{axis},
                          {cell.value("label", "")},
                          {cell.at("status") == "ok" ? figure(number(cell, "accuracy")) : "failed",
                           interval_text(range)},
                          measure("ap50", 2),
                          measure("recall", 2),
                          measure("fppi", 2),
                          measure("psnr", 1),
                          measure("kbps", 0)});
  });
  return table;
}

}  // namespace dsv
