#pragma once

#include <array>
#include <functional>

#include "dsv/track/random.h"
#include "dsv/track/tld/windows.h"

namespace dsv::tld {

struct BlurredView {
  GreyImage image;
  void make(Scene& scene, Size size) { blur(scene.view<GreyView>(size)->image, image); }
};

// The detector's second stage: ferns of pixel comparisons, whose leaves vote.
class Ferns {
 public:
  static constexpr int kFerns = 10;
  static constexpr int kComparisons = 13;
  static constexpr int kFullVote = 255;
  // Of the votes of all ferns together.
  static constexpr int kHalfOfVotes = kFerns * kFullVote / 2;

  using Leaves = std::array<uint16_t, kFerns>;
  // A fern's pixels in pairs, as offsets in the image from a window's corner.
  using Offsets = std::array<int, 2 * kComparisons>;

  struct Example {
    Leaves leaves;
    bool positive;
  };
  struct Response {
    Window window;
    int votes;
  };

  Ferns(const Windows& windows, Size frame, Random& random);

  Leaves leaves(const GreyImage& blurred, const Window& window) const;
  // The same, of pixels that `level_at(x, y)` gives.
  template <class Source>
  Leaves leaves_by(const Window& window, const Source& level_at) const {
    Leaves all{};
    const Pixel* pixel = pixels_[window.scale].data();
    for (uint16_t& leaf : all) {
      for (int i = 0; i < kComparisons; ++i, pixel += 2) {
        const auto first = level_at(window.x + pixel[0].x, window.y + pixel[0].y);
        leaf = 2 * leaf + (first > level_at(window.x + pixel[1].x, window.y + pixel[1].y));
      }
    }
    return all;
  }
  int votes(const Leaves& leaves) const;

  // Reports each window that gets more than half of the votes.
  void scan(const GreyImage& blurred, const Windows& windows,
            const std::function<void(const Response&)>& report) const;

  // Learns only from its mistakes. A positive has to get more than `threshold` votes.
  void learn(const std::vector<Example>& examples, int threshold);

 private:
  static constexpr size_t kLeaves = 1 << kComparisons;

  struct Pixel {
    int x, y;
  };
  struct Counts {
    uint32_t positives = 0;
    uint32_t all = 0;
  };

  // For each scale.
  std::vector<std::vector<Pixel>> pixels_;
  std::vector<std::array<Offsets, kFerns>> offsets_;
  // For each leaf of each fern.
  std::vector<Counts> counts_ = std::vector<Counts>(kFerns * kLeaves);
  std::vector<uint8_t> votes_ = std::vector<uint8_t>(kFerns * kLeaves);
};

}  // namespace dsv::tld
