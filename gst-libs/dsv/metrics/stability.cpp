#include "dsv/metrics/stability.h"

#include <algorithm>
#include <cmath>

namespace dsv {
namespace {

double penalty(double accuracy, double baseline) {
  if (baseline == 0) return 1;
  const double change = (accuracy - baseline) / baseline;
  return std::min(1.0, change * change);
}

}  // namespace

double stability(double reference, std::span<const Chain> chains, double omega) {
  if (!(reference > 0)) return NAN;
  double sum = 0;
  double levels = 0;
  for (const Chain& chain : chains) {
    double previous = reference;
    for (const double accuracy : chain) {
      if (std::isnan(accuracy)) return NAN;
      sum += omega * penalty(accuracy, reference);
      if (accuracy > previous) sum += (1 - omega) * penalty(accuracy, previous);
      previous = accuracy;
      ++levels;
    }
  }
  return 1 - std::sqrt(sum / levels);
}

CriticalPoint critical_point(double reference, const Chain& chain, double share) {
  using enum CriticalPoint::Status;
  if (!(reference > 0)) return {kUnknown, 0};
  for (size_t level = 0; level < chain.size(); ++level) {
    if (std::isnan(chain[level])) return {kUnknown, level};
    // The margin lets exactly that share hold, whatever the rounding.
    if (chain[level] < share * reference - 1e-12) return {kReached, level};
  }
  return {kNotReached, chain.size()};
}

CriticalPoint milder(const CriticalPoint& a, const CriticalPoint& b) {
  if (a.levels_held != b.levels_held) return a.levels_held < b.levels_held ? a : b;
  return a.status == CriticalPoint::Status::kReached ? a : b;
}

}  // namespace dsv
