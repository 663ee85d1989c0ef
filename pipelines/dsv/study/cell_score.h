#pragma once

#include "study/study.h"

namespace dsv {

// The score of one sequence, condition and method.
struct CellScore {
  Json record;                    // As in results.json. Its figures are null if the cell failed.
  std::vector<double> resampled;  // Accuracy in each bootstrap draw; empty if it failed.
  std::vector<MissRateCurve::Point> curve;
  std::vector<std::string> warnings;

  double accuracy() const { return number(record, "accuracy"); }
};

struct CellContext {
  const Plan& plan;
  const Store& store;
  const Failures& failures;
};

// Recall is taken at `threshold`; for the reference, if that is unset, at 0.1 FPPI.
CellScore score_cell(const CellContext& context, const Condition& condition, const Method& method,
                     std::optional<float> threshold);

}  // namespace dsv
