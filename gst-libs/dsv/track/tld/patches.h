#pragma once

#include <array>
#include <vector>

#include "dsv/labels/box.h"
#include "dsv/track/integral.h"
#include "dsv/track/random.h"

namespace dsv::tld {

// The means over 15x15 cells of a box, less their own mean and at one length, so that the product
// of two patches is their correlation.
struct Patch {
  static constexpr int kSide = 15;
  static constexpr int kLength = 1 << 14;

  Patch(const IntegralView& integral, const Box& box);

  alignas(kVectorBytes) std::array<int16_t, 256> values{};
  double variance = 0;  // Of the grey levels.
};

// The detector's third stage: the nearest neighbours among patches of the target and of the rest.
class PatchModel {
 public:
  // Of each kind. Past it a random one goes, though none of the target's earlier half.
  static constexpr size_t kMostPatches = 500;

  struct Verdict {
    float confidence;
    float conservative;  // By the earlier half of the target's patches.
    float negative_similarity;
  };

  Verdict judge(const Patch& patch) const;

  // These keep the patch only if it is misjudged.
  void learn_positive(const Patch& patch, float threshold, Random& random);
  void learn_negative(const Patch& patch, Random& random);

  size_t size() const { return positives_.size() + negatives_.size(); }

 private:
  std::vector<Patch> positives_;
  std::vector<Patch> negatives_;
};

}  // namespace dsv::tld
