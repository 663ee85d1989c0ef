#pragma once

#include <span>
#include <vector>

namespace dsv {

// Accuracies from the mildest level of a distortion to the harshest. NaN is a missing cell.
using Chain = std::vector<double>;

// The first paper's equations 5 to 7, pooled over chains that each start from the reference.
// NaN if a cell is missing or the reference is 0.
double stability(double reference, std::span<const Chain> chains, double omega);

struct CriticalPoint {
  enum class Status { kReached, kNotReached, kUnknown };

  Status status;
  // How many levels, from the mildest, are known to hold. The critical level is the last of them.
  size_t levels_held;
};

// The harshest level up to which the chain keeps `share` of the reference.
CriticalPoint critical_point(double reference, const Chain& chain, double share);

// The point up to which both hold.
CriticalPoint milder(const CriticalPoint& a, const CriticalPoint& b);

}  // namespace dsv
