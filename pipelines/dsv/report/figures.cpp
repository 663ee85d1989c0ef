#include "report/figures.h"

#include "dsv/metrics/stability.h"
#include "report/chart.h"
#include "report/quadrangle.h"
#include "report/tracking_figures.h"

namespace dsv {
namespace {

using Methods = std::vector<const Json*>;

constexpr std::pair<double, double> kShare{0, 1};

Chart::Axis axis_for(const Measure& measure) {
  return {std::string(measure.label), measure.logarithmic};
}

// An axis's cells in order of level, with the reference among them where it has a place.
std::vector<Json> cells_by_level(const Json& result, const Json& axis, const Json& sequence) {
  const Distortion& distortion = distortion_of(axis);
  std::vector<Json> cells = cells_on(result, axis);
  if (distortion.input != Distortion::Input::kAllFrames) {
    Json& reference = cells.emplace_back(result.at("reference"));
    reference["level"] = distortion.neutral_level;
    distortion.annotate(reference, sequence, {});
  }
  std::ranges::stable_sort(cells, {}, [](const Json& cell) { return number(cell, "level"); });
  return cells;
}

Chart accuracy_chart(const Methods& methods, const Json& axis, const Measure& against,
                     const Json& sequence) {
  Chart chart{axis_title(axis), axis_for(against), {"accuracy", false, kShare}};
  for (const Json* result : methods) {
    Chart::Series series{.name = text(*result, "method"), .reference = number(*result, "accuracy")};
    for (const Json& cell : cells_by_level(*result, axis, sequence)) {
      series.points.push_back({number(cell, against.key), number(cell, "accuracy"),
                               number(cell, "accuracy_low"), number(cell, "accuracy_high")});
    }
    chart.series.push_back(series);
  }
  return chart;
}

// All methods see the same video, so any one's cells will do.
Chart statistics_chart(const Json& result, const Json& axis, const Measure& measure,
                       const Json& sequence) {
  Chart chart{axis_title(axis), axis_for(distortion_of(axis).level), axis_for(measure), {{}}};
  for (const Json& cell : cells_by_level(result, axis, sequence)) {
    chart.series[0].points.push_back({number(cell, "level"), number(cell, measure.key)});
  }
  return chart;
}

Chart miss_rate_chart(const Methods& methods) {
  constexpr std::pair<double, double> kFppi{1e-3, 10};
  double lowest = 0.05;
  Chart chart{
      .title = "clean video", .x = {"false positives per image", true, kFppi}, .markers = false};
  for (const Json* result : methods) {
    Chart::Series series{fmt::format("{} (log-average {})", text(*result, "method"),
                                     figure(1 - number(*result, "accuracy")))};
    for (const Json& point : result->at("miss_rate_curve")) {
      const double fppi = std::clamp(number(point.at(0)), kFppi.first, kFppi.second);
      if (!series.points.empty()) series.points.push_back({fppi, series.points.back().y});
      if (fppi == kFppi.second) break;
      series.points.push_back({fppi, std::max(number(point.at(1)), 0.01)});
      lowest = std::min(lowest, series.points.back().y);
    }
    chart.series.push_back(series);
  }
  chart.y = {"miss rate", true, {{lowest, 1}}};
  return chart;
}

Chart stability_chart(const Methods& methods, const Json& axis) {
  constexpr int kSteps = 50;
  Chart chart{.title = axis_title(axis),
              .x = {"ω", false, kShare},
              .y = {"stability", false, kShare},
              .markers = false};
  for (const Json* result : methods) {
    std::vector<Chain> chains;
    for (const auto& cells : chains_on(*result, axis)) {
      std::ranges::transform(cells, std::back_inserter(chains.emplace_back()),
                             [](const Json* cell) { return number(*cell, "accuracy"); });
    }
    Chart::Series series{text(*result, "method")};
    for (int step = 0; step <= kSteps; ++step) {
      const double omega = static_cast<double>(step) / kSteps;
      series.points.push_back({omega, stability(number(*result, "accuracy"), chains, omega)});
    }
    chart.series.push_back(series);
  }
  return chart;
}

}  // namespace

Figures draw_figures(const Part& part) {
  const Json& results = part.results;
  const Json& sequence = part.sequence;
  const Methods methods = results_for(results, sequence);
  Figures figures;
  for (const double lambda : {kMaxLambda, 2.0, 0.0}) {
    figures.quadrangles.push_back(
        {fmt::format("quadrangle-lambda{}", lambda), draw_quadrangles(part, lambda)});
  }
  if (part.task == Task::kDetection)
    figures.miss_rate.push_back({"miss-rate", draw_chart(miss_rate_chart(methods))});
  if (part.task == Task::kSingleTarget) figures.tracking = draw_tracking_plots(results, sequence);
  for (const Json& axis : results.at("axes")) {
    const std::string name = text(axis, "name");
    for (const Measure& measure : distortion_of(axis).accuracy_against) {
      figures.accuracy.push_back({fmt::format("{}-accuracy-by-{}", name, measure.key),
                                  draw_chart(accuracy_chart(methods, axis, measure, sequence))});
    }
    figures.stability.push_back(
        {fmt::format("{}-stability-by-omega", name), draw_chart(stability_chart(methods, axis))});
    if (!part.is_first) continue;
    for (const Measure& measure : distortion_of(axis).statistics) {
      figures.statistics.push_back(
          {fmt::format("{}-{}", name, measure.key),
           draw_chart(statistics_chart(*methods.at(0), axis, measure, sequence))});
    }
  }
  return figures;
}

}  // namespace dsv
