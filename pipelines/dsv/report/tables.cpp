#include "report/tables.h"

namespace dsv {
namespace {

std::vector<std::string> figure_header(const Json& results, const std::string& first) {
  std::vector<std::string> header{first, "accuracy"};
  for (const Json& axis : results.at("axes")) header.push_back("S." + text(axis, "name"));
  return header;
}

Table::Entry measured(const Json& cell, std::string_view key, int decimals = 2) {
  return {std::isnan(number(cell, key)) ? "" : figure(number(cell, key), decimals)};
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
  for (const auto& [name, baseline] : baselines_of(results_for(results, sequence))) {
    table.rows.push_back({{name}, {figure(number(*baseline, "accuracy"))}});
    table.rows.back().resize(table.header.size());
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

Table tracking_table(const Part& part) {
  std::vector<Measure> measures = measures_of(part.task);
  measures.insert(measures.begin(),
                  {"accuracy", part.task == Task::kSingleTarget ? "success AUC" : "HOTA"});
  Table table{{"method"}};
  for (const Measure& measure : measures) table.header.emplace_back(measure.label);
  const auto add_row = [&](const std::string& name, const Json& cell) {
    table.rows.push_back({{name}});
    for (const Measure& measure : measures)
      table.rows.back().push_back(measured(cell, measure.key));
  };
  const std::vector<const Json*> methods = results_for(part.results, part.sequence);
  for (const Json* result : methods) add_row(text(*result, "method"), result->at("reference"));
  for (const auto& [name, baseline] : baselines_of(methods)) add_row(name, *baseline);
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
  const std::vector<Measure> measures = measures_of(task_of(result));
  Table table{{"axis", "level", "accuracy"}};
  for (const Measure& measure : measures) table.header.emplace_back(measure.label);
  table.header.insert(table.header.end(), {"luma PSNR", "kbit/s"});
  for_each_cell(result, [&](const std::string& axis, const Json& cell) {
    const Json range = cell.at("accuracy_low").is_null()
                           ? Json()
                           : Json{cell.at("accuracy_low"), cell.at("accuracy_high")};
    table.rows.push_back({{axis},
                          {cell.value("label", "")},
                          {cell.at("status") == "ok" ? figure(number(cell, "accuracy")) : "failed",
                           interval_text(range)}});
    auto& row = table.rows.back();
    for (const Measure& measure : measures) row.push_back(measured(cell, measure.key));
    row.insert(row.end(), {measured(cell, "psnr", 1), measured(cell, "kbps", 0)});
  });
  return table;
}

}  // namespace dsv
