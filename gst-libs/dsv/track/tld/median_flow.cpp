#include "dsv/track/tld/median_flow.h"

namespace dsv::tld {
namespace {

constexpr int kGridSide = 10;
constexpr float kMargin = 5;
constexpr float kWorstRoundTrip = 10;

struct Flow {
  Point from, to;
  float round_trip;
  float likeness;
};

float distance(Point a, Point b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

float median(std::vector<float> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, upper);
  return values.size() % 2 == 1 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

template <class Measure>
float median_of(const std::vector<Flow>& flows, Measure measure) {
  std::vector<float> values(flows.size());
  std::ranges::transform(flows, values.begin(), measure);
  return median(std::move(values));
}

float grid_line(float start, float side, int index) {
  const float margin = std::min(kMargin, side / 4);
  return start - 0.5F + margin + (side - 2 * margin) * static_cast<float>(index) / (kGridSide - 1);
}

std::vector<Flow> follow_grid(const PyramidView& from, const PyramidView& to, const Box& box) {
  std::vector<Flow> flows;
  for (int row = 0; row < kGridSide; ++row) {
    for (int column = 0; column < kGridSide; ++column) {
      const Point point{grid_line(box.x, box.width, column), grid_line(box.y, box.height, row)};
      const auto there = follow_point(from, to, point);
      const auto back = there ? follow_point(to, from, *there) : std::nullopt;
      if (!back) continue;
      flows.push_back({point, *there, distance(point, *back),
                       correlation(from.level(0), point, to.level(0), *there)});
    }
  }
  return flows;
}

}  // namespace

std::optional<Box> median_flow(const PyramidView& from, const PyramidView& to, const Box& box) {
  std::vector<Flow> flows = follow_grid(from, to, box);
  if (flows.empty()) return std::nullopt;
  const float round_trip = median_of(flows, &Flow::round_trip);
  const float likeness = median_of(flows, &Flow::likeness);
  std::erase_if(flows, [&](const Flow& flow) {
    return flow.round_trip > round_trip || flow.likeness < likeness;
  });
  if (round_trip > kWorstRoundTrip || flows.size() < 2) return std::nullopt;

  std::vector<float> ratios;
  for (size_t i = 0; i < flows.size(); ++i) {
    for (size_t j = 0; j < i; ++j)
      ratios.push_back(distance(flows[i].to, flows[j].to) / distance(flows[i].from, flows[j].from));
  }
  const float growth = median(std::move(ratios)) - 1;
  const float across = median_of(flows, [](const Flow& flow) { return flow.to.x - flow.from.x; });
  const float down = median_of(flows, [](const Flow& flow) { return flow.to.y - flow.from.y; });
  return Box{box.x + across - growth * box.width / 2, box.y + down - growth * box.height / 2,
             box.width * (1 + growth), box.height * (1 + growth)};
}

}  // namespace dsv::tld
