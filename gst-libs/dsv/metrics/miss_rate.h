#pragma once

#include <span>
#include <vector>

#include "dsv/metrics/bootstrap.h"
#include "dsv/metrics/matching.h"

namespace dsv {

// The rate of false positives at which a threshold is picked, if the user names none.
inline constexpr double kDefaultFppi = 0.1;

// Miss rate against false positives per image (FPPI). With no people, rates are NaN.
class MissRateCurve {
 public:
  // The frames are in order of number.
  explicit MissRateCurve(std::span<const JudgedFrame> frames);

  // The geometric mean at nine FPPI values from 0.01 to 1.
  double log_average() const { return log_average(BlockBootstrap::Draw(bootstrap_.blocks(), 1)); }
  double accuracy() const { return 1 - log_average(); }

  // One accuracy for each of the bootstrap's draws.
  std::vector<double> resampled_accuracies() const;
  std::optional<Interval> accuracy_interval() const {
    return bootstrap_.interval(accuracy(), resampled_accuracies());
  }

  struct Point {
    double fppi;
    double recall;
  };
  // Counting detections that score `threshold` or more.
  Point at_threshold(float threshold) const;
  // The lowest score that as a threshold gives no more than `fppi`; above all scores if none does.
  float threshold_for(double fppi) const;
  // For each number of false positives, the best recall reached with it.
  std::vector<Point> points() const;

 private:
  struct Entry {
    float score;
    int block;
    bool hit;
  };
  struct Block {
    int frames = 0;
    int people = 0;
  };

  double log_average(const BlockBootstrap::Draw& draw) const;

  BlockBootstrap bootstrap_;
  std::vector<Block> blocks_;
  std::vector<Entry> entries_;  // By falling score.
  double frames_;
  double people_ = 0;
};

}  // namespace dsv
