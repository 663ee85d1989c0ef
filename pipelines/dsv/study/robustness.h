#pragma once

#include "study/cell_score.h"

namespace dsv {

// One method on one sequence: its cells, and the figures that span them.
class Robustness {
 public:
  // `sequence_record` is the sequence's entry in the results.
  Robustness(const CellContext& context, const Sequence& sequence, const Json& sequence_record,
             const Method& method, int threads);

  Json record() const;
  // Whether both have one task, and follow the same people.
  bool is_comparable_with(const Robustness& other) const;
  // This method's figures less the other's, with intervals from the same draws.
  Json compare(const Robustness& other) const;

 private:
  // A figure on all frames, and in each bootstrap draw.
  struct Estimate {
    double value;
    std::vector<double> resampled;
  };
  using CellValue = std::function<double(const CellScore&)>;
  using Figure = std::function<double(const CellValue&)>;

  std::vector<size_t> cells_of(const Axis& axis, size_t chain) const;
  std::vector<double> chain_values(const Axis& axis, size_t chain, const CellValue& value) const;
  Estimate estimate(const Figure& figure) const;
  Json critical_record(const Axis& axis, size_t chain) const;
  Json interval(const Estimate& figure) const;
  Json difference(const Estimate& ours, const Estimate& theirs) const;

  const Recipe& recipe_;
  const Sequence& sequence_;
  const Method& method_;
  std::vector<Condition> conditions_;
  std::vector<CellScore> cells_;  // One for each condition.
  BlockBootstrap bootstrap_;
  Estimate accuracy_{};
  std::vector<Estimate> stabilities_;  // One for each axis.
};

}  // namespace dsv
