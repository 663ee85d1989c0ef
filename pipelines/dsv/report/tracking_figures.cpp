#include "report/tracking_figures.h"

#include "report/chart.h"

namespace dsv {
namespace {

struct Plot {
  std::string_view name;
  const char* curve;
  const char* figure;  // Shown in the legend.
  std::string_view figure_name;
  std::string_view x_label;
  double last_threshold;
};

constexpr std::array kPlots{
    Plot{"success", "success_curve", "success_auc", "AUC", "overlap threshold", 1},
    Plot{"precision", "precision_curve", "precision_20", "at 20 px", "centre error threshold (px)",
         50}};

void add_plots(const std::string& file, const std::string& title, const NamedCells& cells,
               DrawingGroup& group) {
  for (const Plot& plot : kPlots) {
    Chart chart{.title = fmt::format("{}: {}", plot.name, title),
                .x = {std::string(plot.x_label), false, {{0, plot.last_threshold}}},
                .y = {"share of frames", false, {{0, 1}}},
                .markers = false};
    for (const auto& [name, cell] : cells) {
      Chart::Series series{
          fmt::format("{} ({} {})", name, plot.figure_name, figure(number(*cell, plot.figure)))};
      const Json curve = cell->value(plot.curve, Json::array());
      for (size_t i = 0; i < curve.size(); ++i) {
        series.points.push_back(
            {plot.last_threshold * static_cast<double>(i) / static_cast<double>(curve.size() - 1),
             number(curve[i])});
      }
      chart.series.push_back(series);
    }
    group.drawings.push_back({fmt::format("{}-{}", file, plot.name), draw_chart(chart)});
  }
}

}  // namespace

std::vector<DrawingGroup> draw_tracking_plots(const Json& results, const Json& sequence) {
  const std::vector<const Json*> methods = results_for(results, sequence);
  const auto cells_at = [&](const auto& pick) {
    NamedCells cells;
    for (const Json* result : methods) cells.emplace_back(text(*result, "method"), &pick(*result));
    return cells;
  };
  NamedCells clean =
      cells_at([](const Json& result) -> const Json& { return result.at("reference"); });
  std::ranges::copy(baselines_of(methods), std::back_inserter(clean));
  std::vector<DrawingGroup> groups{{"clean video"}};
  add_plots("clean", "clean video", clean, groups.back());

  for (const Json& axis : results.at("axes")) {
    groups.push_back({axis_title(axis)});
    for (size_t i = 0; const Json& cell : cells_on(*methods.front(), axis)) {
      add_plots(
          fmt::format("{}-{}", text(axis, "name"), i + 1), text(cell, "label"),
          cells_at([&](const Json& result) -> const Json& { return cells_on(result, axis).at(i); }),
          groups.back());
      ++i;
    }
  }
  return groups;
}

}  // namespace dsv
