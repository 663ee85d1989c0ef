#pragma once

#include "study/scheduler.h"

namespace dsv {

// The score of one sequence, condition and method.
struct CellScore {
  Json record;                    // As in results.json. Its figures are null if the cell failed.
  std::vector<double> resampled;  // Accuracy in each bootstrap draw; empty if it failed.
  // The rest is of the reference alone.
  Json overall = Json::object();  // What it adds to the method's record.
  std::vector<int> units;         // What a tracker's draws are from: frames, or people.
  std::vector<std::string> warnings;

  double accuracy() const { return number(record, "accuracy"); }
};

struct CellContext {
  const Plan& plan;
  const Store& store;
  const Failures& failures;
};

// `reference` is null for the reference itself. It sets the other cells' threshold and draws.
CellScore score_cell(const CellContext& context, const Condition& condition, const Method& method,
                     const CellScore* reference);

}  // namespace dsv
