#include "report/chart.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/markup.h"

namespace dsv {
namespace {

constexpr double kWidth = 420;
constexpr double kLeft = 54;
constexpr double kRight = 406;
constexpr double kTop = 30;
constexpr double kBottom = 240;

class Scale {
 public:
  Scale(const Chart::Axis& axis, const std::vector<double>& values, double from, double to)
      : logarithmic_(axis.logarithmic), from_(from), to_(to) {
    if (axis.range) {
      low_ = warp(axis.range->first);
      high_ = warp(axis.range->second);
      return;
    }
    for (const double value : values) {
      if (!shows(value)) continue;
      low_ = std::min(low_, warp(value));
      high_ = std::max(high_, warp(value));
    }
    if (low_ > high_) low_ = high_ = 0;
    const double margin = high_ - low_ > 1e-6 ? (high_ - low_) * 0.04 : 0.5;
    low_ -= margin;
    high_ += margin;
  }

  bool shows(double value) const { return std::abs(warp(value)) < 1e12; }
  double operator()(double value) const {
    return std::lerp(from_, to_, std::clamp((warp(value) - low_) / (high_ - low_), 0.0, 1.0));
  }

  std::vector<double> ticks() const {
    std::vector<double> found;
    const auto add_if_within = [&](double value) {
      if (warp(value) >= low_ - 1e-9 && warp(value) <= high_ + 1e-9) found.push_back(value);
    };
    if (logarithmic_ && high_ - low_ > 0.7) {
      for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
        for (const double digit : {1, 2, 5}) {
          if (digit == 1 || high_ - low_ < 2.4) add_if_within(digit * std::pow(10, power));
        }
      }
      return found;
    }
    const double first = logarithmic_ ? std::pow(10, low_) : low_;
    const double span = (logarithmic_ ? std::pow(10, high_) : high_) - first;
    const double unit = std::pow(10, std::floor(std::log10(span / 7)));
    const double ratio = span / 7 / unit;
    const double step = unit * (ratio > 5 ? 10 : ratio > 2 ? 5 : 2);
    for (int i = 0; i < 10; ++i) add_if_within((std::floor(first / step) + i) * step);
    return found;
  }

 private:
  double warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double from_;
  double to_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

std::string draw_axes(const Chart& chart, const Scale& x, const Scale& y) {
  std::string grid;
  std::string labels;
  for (const double tick : x.ticks()) {
    grid += fmt::format("M{:.1f} {}V{}", x(tick), kTop, kBottom);
    labels += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:g}</text>)", x(tick),
                          kBottom + 15, tick);
  }
  for (const double tick : y.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", kLeft, y(tick), kRight);
    labels += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{:g}</text>)", kLeft - 5,
                          y(tick) + 4, tick);
  }
  return fmt::format(
      R"svg(<path d="{0}" stroke="#e4e4e4" fill="none"/><path d="M{1} {2}V{3}H{4}" stroke="#666" fill="none"/>{5})svg"
      R"svg(<text x="{6}" y="{7}" text-anchor="middle">{8}</text>)svg"
      R"svg(<text transform="translate(12 {9}) rotate(-90)" text-anchor="middle">{10}</text>)svg"
      R"svg(<text x="{1}" y="17" font-weight="bold" font-size="13">{11}</text>)svg",
      grid, kLeft, kTop, kBottom, kRight, labels, (kLeft + kRight) / 2, kBottom + 33,
      escape(chart.x.label), (kTop + kBottom) / 2, escape(chart.y.label), escape(chart.title));
}

std::string draw_series(const Chart& chart, size_t index, const Scale& x, const Scale& y) {
  const Chart::Series& series = chart.series[index];
  std::string line;
  std::string band;
  std::string markers;
  const Chart::Point* before = nullptr;
  for (const Chart::Point& point : series.points) {
    if (!x.shows(point.x) || !y.shows(point.y)) {
      before = nullptr;
      continue;
    }
    line += fmt::format("{}{:.1f} {:.1f}", before != nullptr ? 'L' : 'M', x(point.x), y(point.y));
    if (before != nullptr && !std::isnan(before->low + point.low)) {
      band += fmt::format("M{0:.1f} {1:.1f}V{2:.1f}L{3:.1f} {4:.1f}V{5:.1f}Z", x(before->x),
                          y(before->low), y(before->high), x(point.x), y(point.high), y(point.low));
    }
    if (chart.markers) {
      markers += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.4"><title>{:.4g}, {:.4g}</title></circle>)",
          x(point.x), y(point.y), point.x, point.y);
    }
    before = &point;
  }
  const std::string reference =
      std::isnan(series.reference)
          ? ""
          : fmt::format("M{} {:.1f}H{}", kLeft, y(series.reference), kRight);
  return fmt::format(
      R"(<g fill="{0}"><path d="{1}" opacity="0.14"/><path d="{2}" stroke="{0}" stroke-width="0.6"/>)"
      R"(<path d="{3}" fill="none" stroke="{0}" stroke-width="1.7" stroke-dasharray="{4}"/>{5}</g>)",
      series_colour(index), band, reference, line, series_dashes(index), markers);
}

}  // namespace

std::string svg_document(double width, double height, std::string_view title,
                         std::string_view body) {
  return fmt::format(
      R"({0} xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {1} {2}" width="{1}" height="{2}" role="img" )"
      R"(aria-label="{3}" font-family="sans-serif" font-size="11.5" fill="#222">)"
      R"(<rect width="{1}" height="{2}" fill="#fff"/>{4}</svg>)"
      "\n",
      kSvgOpening, width, height, escape(title), body);
}

std::string svg_legend(const std::vector<std::string>& names, double left, double width,
                       double& top) {
  constexpr double kLineHeight = 17;
  constexpr double kLetterWidth = 7;
  std::string legend;
  double x = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    const double length =
        40 + kLetterWidth * static_cast<double>(g_utf8_strlen(names[i].c_str(), -1));
    if (legend.empty() || x + length > width) {
      top += kLineHeight;
      x = 0;
    }
    const std::string squeeze =
        length > width
            ? fmt::format(R"( textLength="{}" lengthAdjust="spacingAndGlyphs")", width - 30)
            : "";
    legend += fmt::format(
        R"(<path d="M{} {}h22" stroke="{}" stroke-width="2" stroke-dasharray="{}"/><text x="{}" y="{}"{}>{}</text>)",
        left + x, top - 4, series_colour(i), series_dashes(i), left + x + 27, top, squeeze,
        escape(names[i]));
    x += length;
  }
  return legend;
}

std::string draw_chart(const Chart& chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<std::string> names;
  for (const Chart::Series& series : chart.series) {
    names.push_back(series.name);
    for (const Chart::Point& point : series.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  const Scale x(chart.x, xs, kLeft, kRight);
  const Scale y(chart.y, ys, kBottom, kTop);
  std::string body = draw_axes(chart, x, y);
  for (size_t i = 0; i < chart.series.size(); ++i) body += draw_series(chart, i, x, y);
  double bottom = kBottom + 35;
  body += svg_legend(names, kLeft, kRight - kLeft, bottom);
  return svg_document(kWidth, bottom + 8,
                      fmt::format("{}; {} against {}", chart.title, chart.y.label, chart.x.label),
                      body);
}

}  // namespace dsv
