#include "report/quadrangle.h"

#include "report/chart.h"
#include "report/markup.h"

namespace dsv {
namespace {

// One unit of stability, and of lambda times accuracy, in pixels. The ideal detector is a square.
constexpr double kUnit = 108;
constexpr double kLeft = 54;
constexpr double kOrigin = kLeft + 1.2 * kUnit;
constexpr double kRight = kOrigin + (kMaxLambda + 1.2) * kUnit;
constexpr double kMiddle = 48 + kUnit;
constexpr double kBottom = kMiddle + kUnit + 22;

// Corners go clockwise from the upper left, the first half of them above the axis.
struct Corner {
  double x;
  double side;  // -1 above the axis, as SVG has it.

  Corner(size_t index, size_t count) {
    const size_t above = (count + 1) / 2;
    side = index < above ? -1 : 1;
    const auto in_row = static_cast<double>(index < above ? above : count - above);
    const auto place = static_cast<double>(index < above ? index : index - above);
    x = in_row == 1 ? 0 : side * kUnit * (1 - 2 * place / (in_row - 1));
  }
};

std::string moving_group(double accuracy, double lambda, const std::string& content) {
  return fmt::format(
      R"svg(<g class="moves" data-shift="{:.3f}" transform="translate({:.2f} 0)">{}</g>)svg",
      accuracy * kUnit, accuracy * kUnit * lambda, content);
}

// An outline needs every corner; with one missing, those that are known stand as dots.
std::string shape(const std::vector<double>& stabilities, std::string_view colour,
                  std::string_view dashes, double fill) {
  const size_t count = stabilities.size();
  std::string outline;
  std::string dots;
  const auto add = [&](double x, double y) {
    outline += fmt::format("{:.1f},{:.1f} ", kOrigin + x, kMiddle + y);
  };
  for (size_t i = 0; i < count; ++i) {
    if (std::isnan(stabilities[i])) continue;
    const Corner corner(i, count);
    const double y = corner.side * kUnit * stabilities[i];
    // One or two corners enclose nothing, so they are joined through the axis.
    if (count < 3) add(corner.side * kUnit, 0);
    add(corner.x, y);
    if (count == 1) add(kUnit, 0);
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.6"><title>{:.3f}</title></circle>)",
                        kOrigin + corner.x, kMiddle + y, stabilities[i]);
  }
  if (std::ranges::any_of(stabilities, [](double value) { return std::isnan(value); }))
    outline.clear();
  return fmt::format(
      R"(<g fill="{0}"><polygon points="{1}" fill-opacity="{2}" stroke="{0}" stroke-width="1.8" )"
      R"(stroke-dasharray="{3}"/>{4}<circle cx="{5}" cy="{6}" r="4"/></g>)",
      colour, outline, fill, dashes, dots, kOrigin, kMiddle);
}

std::string ideal_detector(const Json& axes) {
  constexpr std::string_view kRed = "#d11";
  std::string drawing = shape(std::vector<double>(axes.size(), 1), kRed, "5 4", 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const Corner corner(i, axes.size());
    drawing +=
        fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle" fill="{}">S.{}</text>)",
                    kOrigin + corner.x, kMiddle + corner.side * (kUnit + 11) + 4, kRed,
                    escape(text(axes[i], "name")));
  }
  return drawing + fmt::format(R"(<text x="{}" y="{}" fill="{}">ideal</text>)", kOrigin + 8,
                               kMiddle - 6, kRed);
}

std::string frame(const std::string& title) {
  std::string grid;
  std::string labels;
  for (const double height : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    grid += fmt::format("M{} {}H{}", kLeft, kMiddle + height * kUnit, kRight);
    labels += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)", kLeft - 5,
                          kMiddle + height * kUnit + 4, std::abs(height));
  }
  for (int tick = 0; tick <= kMaxLambda; ++tick) {
    grid += fmt::format("M{} 28V{}", kOrigin + tick * kUnit, kBottom);
    labels += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)",
                          kOrigin + tick * kUnit, kBottom + 14, tick);
  }
  return fmt::format(
      R"svg(<path d="{0}" stroke="#e4e4e4"/><path d="M{1} {2}H{3}" stroke="#666"/>{4})svg"
      R"svg(<text x="{5}" y="{6}" text-anchor="middle">centre: λ × accuracy</text>)svg"
      R"svg(<text transform="translate(14 {2}) rotate(-90)" text-anchor="middle">corners: stability</text>)svg"
      R"svg(<text x="{1}" y="17" font-weight="bold" font-size="13">{7}</text>)svg",
      grid, kLeft, kMiddle, kRight, labels, (kLeft + kRight) / 2, kBottom + 32, title);
}

}  // namespace

std::string draw_quadrangles(const Part& part, double lambda) {
  const Json& results = part.results;
  const std::string title = fmt::format("Robustness on {}", part.title);
  std::string body =
      frame(fmt::format(R"({}, λ = <tspan class="lambda">{:g}</tspan>)", escape(title), lambda));
  body += moving_group(1, lambda, ideal_detector(results.at("axes")));
  std::vector<std::string> names;
  for (const Json* result : results_for(results, part.sequence)) {
    std::vector<double> stabilities;
    for (const Json& axis : results.at("axes"))
      stabilities.push_back(number(result->at("stability"), text(axis, "name")));
    const double accuracy = number(*result, "accuracy");
    if (!std::isnan(accuracy)) {
      body += moving_group(
          accuracy, lambda,
          shape(stabilities, series_colour(names.size()), series_dashes(names.size()), 0.07));
    }
    const char* const remark = result->at("complete") != true ? ", incomplete"
                               : result->at("stability_meaningful") != true
                                   ? ", stability not meaningful"
                                   : "";
    names.push_back(
        fmt::format("{} (accuracy {}{})", text(*result, "method"), figure(accuracy), remark));
  }
  double bottom = kBottom + 34;
  body += svg_legend(names, kLeft, kRight - kLeft, bottom);
  return svg_document(kRight + 10, bottom + 8, title, body);
}

}  // namespace dsv
