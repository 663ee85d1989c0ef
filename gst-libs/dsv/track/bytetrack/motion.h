#pragma once

#include <array>

#include "dsv/labels/box.h"

namespace dsv {

// A Kalman filter for a box whose centre and height change at steady rates, and whose shape
// changes slowly.
class BoxMotion {
 public:
  explicit BoxMotion(const Box& first);

  void advance(double seconds);
  void correct(const Box& seen);
  // For a target that is hidden: a change of size does not go on for long.
  void hold_size();

  Box box() const;
  // The standard deviation of the centre's place along either axis, in pixels.
  double doubt() const;

 private:
  // The centre and the height have the same noise and none affects another, so they share the
  // covariance of a value and its rate.
  std::array<double, 3> values_;
  std::array<double, 3> rates_{};
  double value_variance_;
  double covariance_ = 0;
  double rate_variance_;
  double aspect_;
  double aspect_variance_;
};

}  // namespace dsv
