#include "dsv/track/bytetrack/motion.h"

#include <cmath>

namespace dsv {
namespace {

enum Coordinate { kCentreX, kCentreY, kHeight };

// The authors' deviations, as shares of the box's height. They are for one frame of MOT17, so
// here they are turned into variances that grow with time, and suit any frame rate.
constexpr double kTheirFrameRate = 30;
constexpr double kPlaceNoise = 1.0 / 20;
constexpr double kSpeedNoise = kTheirFrameRate / 160;
// These two are of width over height.
constexpr double kAspectDrift = 0.01;
constexpr double kAspectNoise = 0.1;

constexpr double squared(double value) { return value * value; }

std::array<double, 3> coordinates(const Box& box) {
  return {box.x + box.width / 2.0, box.y + box.height / 2.0, box.height};
}

}  // namespace

BoxMotion::BoxMotion(const Box& first)
    : values_(coordinates(first)),
      value_variance_(squared(2 * kPlaceNoise * first.height)),
      rate_variance_(squared(10 * kSpeedNoise * first.height)),
      aspect_(double{first.width} / first.height),
      aspect_variance_(squared(kAspectNoise)) {}

void BoxMotion::advance(double seconds) {
  const double steps = kTheirFrameRate * seconds;
  const double wander = squared(kPlaceNoise * values_[kHeight]) * steps;
  const double swerve = squared(kSpeedNoise * values_[kHeight]) * steps;
  value_variance_ += wander + seconds * (2 * covariance_ + seconds * (rate_variance_ + swerve / 3));
  covariance_ += seconds * (rate_variance_ + swerve / 2);
  rate_variance_ += swerve;
  aspect_variance_ += squared(kAspectDrift) * steps;
  // A box that would vanish stops shrinking.
  if (rates_[kHeight] * seconds < -values_[kHeight] / 2) hold_size();
  for (size_t i = 0; i < values_.size(); ++i) values_[i] += rates_[i] * seconds;
}

void BoxMotion::correct(const Box& seen) {
  const double total = value_variance_ + squared(kPlaceNoise * values_[kHeight]);
  const double value_gain = value_variance_ / total;
  const double rate_gain = covariance_ / total;
  const std::array measured = coordinates(seen);
  for (size_t i = 0; i < values_.size(); ++i) {
    const double surprise = measured[i] - values_[i];
    values_[i] += value_gain * surprise;
    rates_[i] += rate_gain * surprise;
  }
  rate_variance_ -= rate_gain * covariance_;
  covariance_ *= 1 - value_gain;
  value_variance_ *= 1 - value_gain;

  const double aspect_gain = aspect_variance_ / (aspect_variance_ + squared(kAspectNoise));
  aspect_ += aspect_gain * (double{seen.width} / seen.height - aspect_);
  aspect_variance_ *= 1 - aspect_gain;
}

void BoxMotion::hold_size() { rates_[kHeight] = 0; }

Box BoxMotion::box() const {
  const double width = aspect_ * values_[kHeight];
  return {static_cast<float>(values_[kCentreX] - width / 2),
          static_cast<float>(values_[kCentreY] - values_[kHeight] / 2), static_cast<float>(width),
          static_cast<float>(values_[kHeight])};
}

double BoxMotion::doubt() const { return std::sqrt(value_variance_); }

}  // namespace dsv
