// The author has no scores: he groups in scan order and deletes any box that another covers. Among
// as many weak windows as a whole miss-rate curve needs, that lets them displace the strong ones.
// So here the strongest window founds a group, and the stronger of two boxes stays.

#include "dsv/detect/c4/merge.h"

#include <span>

#include "dsv/detect/suppress.h"

namespace dsv::c4 {
namespace {

constexpr double kMinGroupOverlap = 0.6;
constexpr size_t kMinWindows = 3;
constexpr double kMaxOverlap = 0.65;
// Windows this far below a group's third best have no say in where its box lies.
constexpr float kPlacingRange = 0.5F;
// Puts a score of 0 at about one false positive in ten frames.
constexpr double kUnitEvidence = 64;

// `group` is by falling score.
Box box_of(const Boxes& group) {
  const float lowest = group[kMinWindows - 1].score - kPlacingRange;
  const std::span placing(group.begin(),
                          std::ranges::partition_point(
                              group, [&](const Box& window) { return window.score >= lowest; }));
  const auto mean = [&](float Box::*side) {
    double sum = 0;
    for (const Box& window : placing) sum += window.*side;
    return static_cast<float>(sum / static_cast<double>(placing.size()));
  };
  double evidence = 0;
  for (const Box& window : group) evidence += window.score - kLowestWindowScore;
  return {mean(&Box::x), mean(&Box::y), mean(&Box::width), mean(&Box::height),
          static_cast<float>(std::log(std::max(evidence, 1e-9) / kUnitEvidence))};
}

}  // namespace

Boxes merge(Boxes windows) {
  sort_by_falling_score(windows);
  Boxes founders;
  std::vector<Boxes> groups;
  for (const Box& window : windows) {
    const auto takes = [&](const Box& founder) {
      return intersection(window, founder) >
             kMinGroupOverlap * std::max(window.area(), founder.area());
    };
    const size_t group = std::ranges::find_if(founders, takes) - founders.begin();
    if (group == founders.size()) {
      founders.push_back(window);
      groups.emplace_back();
    }
    groups[group].push_back(window);
  }
  Boxes boxes;
  for (const Boxes& group : groups) {
    if (group.size() >= kMinWindows) boxes.push_back(box_of(group));
  }
  return suppress_overlaps(std::move(boxes), kMaxOverlap);
}

}  // namespace dsv::c4
