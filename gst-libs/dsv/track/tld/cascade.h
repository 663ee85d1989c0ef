#pragma once

#include "dsv/track/tld/ferns.h"
#include "dsv/track/tld/patches.h"

namespace dsv::tld {

// What the cascade reads of one frame.
struct Views {
  Views(Scene& scene, Size size)
      : integral(scene.view<IntegralView>(size)),
        blurred(scene.view<BlurredView>(size)),
        sums(scene.view<ColumnSumsView>(size)) {}

  std::shared_ptr<const IntegralView> integral;
  std::shared_ptr<const BlurredView> blurred;
  std::shared_ptr<const ColumnSumsView> sums;
};

struct Findings {
  std::vector<Ferns::Response> responses;  // With enough variance, and over half of the votes.
  Boxes candidates;                        // The best of them, which reach the third stage.
  Boxes detections;                        // Those that pass it, with conservative confidence.
};

// TLD's detector, and how it learns: variance, then ferns, then patches.
class Cascade {
 public:
  Cascade(const Views& views, const Box& first, uint32_t seed);

  Findings detect(const Views& views) const;
  float conservative_confidence(const Views& views, const Box& box) const;
  float patch_threshold() const { return patch_threshold_; }

  // False, with nothing learnt, if the box does not look like the target.
  bool learn(const Views& views, const Box& target, const Findings& findings);

 private:
  struct Warps {
    int count;
    double degrees;
  };

  bool has_variance(const Views& views, const Window& window) const;
  std::vector<Window> first_background(const Views& views, const Box& target);
  void teach_ferns(const Views& views, const Box& target, Warps warps,
                   std::span<const Window> background);

  Random random_;
  Windows windows_;
  Ferns ferns_;
  PatchModel patches_;
  double least_variance_ = 0;
  int vote_threshold_ = Ferns::kHalfOfVotes;
  float patch_threshold_ = 0.65F;
};

}  // namespace dsv::tld
