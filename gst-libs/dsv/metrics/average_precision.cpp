#include "dsv/metrics/average_precision.h"

#include <cmath>

namespace dsv {
namespace {

constexpr size_t kMostPerFrame = 100;
constexpr int kRecallPoints = 101;

double at_overlap_step(std::span<const JudgedFrame::Detection> ranked, int step, double people) {
  // The precision on reaching each hit, then the best from that hit on.
  std::vector<double> precision;
  double counted = 0;
  for (const auto& detection : ranked) {
    if (detection.outcomes[step] == Outcome::kIgnored) continue;
    ++counted;
    if (detection.outcomes[step] == Outcome::kHit) {
      precision.push_back(static_cast<double>(precision.size() + 1) / counted);
    }
  }
  for (size_t i = precision.size(); i-- > 1;) {
    precision[i - 1] = std::max(precision[i - 1], precision[i]);
  }
  double sum = 0;
  size_t hit = 0;
  for (int point = 0; point < kRecallPoints; ++point) {
    while (hit < precision.size() && static_cast<double>(hit + 1) / people < point * 0.01) ++hit;
    if (hit < precision.size()) sum += precision[hit];
  }
  return sum / kRecallPoints;
}

}  // namespace

AveragePrecision average_precision(std::span<const JudgedFrame> frames) {
  std::vector<JudgedFrame::Detection> ranked;
  double people = 0;
  for (const JudgedFrame& frame : frames) {
    people += frame.people;
    std::copy_n(frame.detections.begin(), std::min(frame.detections.size(), kMostPerFrame),
                std::back_inserter(ranked));
  }
  if (people == 0) return {NAN, NAN};
  std::ranges::stable_sort(ranked, std::greater(), &JudgedFrame::Detection::score);
  const double first = at_overlap_step(ranked, 0, people);
  double sum = first;
  for (int step = 1; step < kOverlapSteps; ++step) sum += at_overlap_step(ranked, step, people);
  return {first, sum / kOverlapSteps};
}

}  // namespace dsv
