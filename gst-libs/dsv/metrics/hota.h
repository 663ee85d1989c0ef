#pragma once

#include "dsv/metrics/bootstrap.h"
#include "dsv/metrics/track_overlaps.h"

namespace dsv {

// Higher order tracking accuracy (Luiten and others, 2021), as TrackEval computes it.
class Hota {
 public:
  // A figure at each least overlap, alpha: 0.05, 0.1, ... 0.95.
  static constexpr int kAlphas = 19;
  using Curve = std::array<double, kAlphas>;
  static constexpr double alpha(int step) { return 0.05 + step * 0.05; }
  static double mean(const Curve& curve);

  explicit Hota(const TrackOverlaps& sequence);

  double accuracy() const { return mean(curve()); }
  Curve curve() const { return total_.hota(); }
  Curve detection() const;     // DetA.
  Curve association() const;   // AssA.
  Curve localisation() const;  // LocA.

  // One accuracy for each draw. `bootstrap` is made for `frames`, source frames in rising order.
  // They may be more than were scored, so that a condition that keeps fewer stays paired with one
  // that keeps all. Boxes stay matched as they are on the whole sequence.
  std::vector<double> resampled_accuracies(const BlockBootstrap& bootstrap,
                                           std::span<const int> frames) const;

 private:
  // What adds up over frames.
  struct Sums {
    double people = 0;
    double tracks = 0;
    Curve hits{};
    Curve association{};

    void add(const Sums& other, double times);
    Curve hota() const;
  };

  std::vector<std::pair<int, Sums>> frames_;  // With their numbers.
  Sums total_;
  Curve overlap_sum_{};
};

}  // namespace dsv
