#include "dsv/track/tld/cascade.h"

#include <numbers>

namespace dsv::tld {
namespace {

constexpr size_t kMostCandidates = 100;
constexpr size_t kPositiveWindows = 10;
constexpr double kPositiveOverlap = 0.6;
constexpr double kNegativeOverlap = 0.2;
constexpr size_t kFirstNegativePatches = 100;
// Small targets in large frames have millions of windows.
constexpr size_t kMostNegativeWindows = 100'000;

bool is_background(const Box& box, const Box& target) {
  return intersection_over_union(box, target) < kNegativeOverlap;
}

// A slight turn, shift and change of scale about a box's centre, and noise.
class Warp {
 public:
  Warp(const GreyImage& image, const Box& box, double degrees, Random& random)
      : image_(image), x_(box.x + box.width / 2), y_(box.y + box.height / 2) {
    constexpr double kShiftAndScale = 0.02;
    const auto within = [&](double range) { return range * (random.share() - 0.5); };
    const double angle = within(degrees * std::numbers::pi / 180);
    const double scale = 1 + within(kShiftAndScale);
    cosine_ = static_cast<float>(scale * std::cos(angle));
    sine_ = static_cast<float>(scale * std::sin(angle));
    to_x_ = static_cast<float>(x_ + within(kShiftAndScale * box.width));
    to_y_ = static_cast<float>(y_ + within(kShiftAndScale * box.height));
    key_ = random.bits();
  }

  float operator()(int x, int y) const {
    const float across = static_cast<float>(x) - x_;
    const float down = static_cast<float>(y) - y_;
    return noise(x, y) + image_.at(to_x_ + cosine_ * across - sine_ * down,
                                   to_y_ + sine_ * across + cosine_ * down);
  }

 private:
  // The sum of four bytes of a hash is near enough to Gaussian.
  float noise(uint32_t x, uint32_t y) const {
    constexpr float kSigma = 5;
    constexpr float kSigmaOfSum = 147.8F;
    uint32_t hash = (key_ + x + (y << 16)) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash ^= hash >> 13;
    const uint32_t pairs = (hash & 0x00ff00ffU) + (hash >> 8 & 0x00ff00ffU);
    return (static_cast<float>((pairs & 0xffff) + (pairs >> 16)) - 510) * (kSigma / kSigmaOfSum);
  }

  const GreyImage& image_;
  float x_, y_;
  float to_x_, to_y_, cosine_, sine_;
  uint32_t key_;
};

}  // namespace

Cascade::Cascade(const Views& views, const Box& first, uint32_t seed)
    : random_(seed),
      windows_(views.integral->size(), first),
      ferns_(windows_, views.integral->size(), random_) {
  const Patch positive(*views.integral, first);
  least_variance_ = positive.variance / 2;
  const std::vector<Window> background = first_background(views, first);
  const auto taught = std::span(background).first(background.size() / 2);
  const auto held_out = std::span(background).subspan(taught.size());
  const auto patches_of = [&](std::span<const Window> windows) {
    std::vector<Patch> patches;
    for (const Window& window : windows.first(std::min(windows.size(), kFirstNegativePatches / 2)))
      patches.emplace_back(*views.integral, windows_.box(window));
    return patches;
  };

  teach_ferns(views, first, {.count = 20, .degrees = 20}, taught);
  patches_.learn_positive(positive, patch_threshold_, random_);
  for (const Patch& patch : patches_of(taught)) patches_.learn_negative(patch, random_);

  for (const Window& window : held_out) {
    vote_threshold_ =
        std::max(vote_threshold_, ferns_.votes(ferns_.leaves(views.blurred->image, window)));
  }
  for (const Patch& patch : patches_of(held_out))
    patch_threshold_ = std::max(patch_threshold_, patches_.judge(patch).confidence);
}

bool Cascade::has_variance(const Views& views, const Window& window) const {
  return views.sums->variance(window, windows_.scales()[window.scale].size) >= least_variance_;
}

// In random order.
std::vector<Window> Cascade::first_background(const Views& views, const Box& target) {
  const size_t count = windows_.count();
  std::vector<Window> background;
  for (int scale = 0; scale < std::ssize(windows_.scales()); ++scale) {
    for (const int y : windows_.scales()[scale].tops) {
      for (const int x : windows_.scales()[scale].lefts) {
        const Window window{scale, x, y};
        if (random_.below(count) < kMostNegativeWindows &&
            is_background(windows_.box(window), target) && has_variance(views, window)) {
          background.push_back(window);
        }
      }
    }
  }
  random_.shuffle(background);
  return background;
}

void Cascade::teach_ferns(const Views& views, const Box& target, Warps warps,
                          std::span<const Window> background) {
  const GreyImage& blurred = views.blurred->image;
  const std::vector<Window> near = windows_.nearest(target, kPositiveOverlap, kPositiveWindows);
  std::vector<Ferns::Example> examples;
  examples.reserve(background.size() + near.size() * warps.count);
  for (const Window& window : background)
    examples.push_back({ferns_.leaves(blurred, window), false});
  // The first warp is none.
  for (const Window& window : near) examples.push_back({ferns_.leaves(blurred, window), true});
  for (int i = 1; i < warps.count; ++i) {
    const Warp warp(blurred, target, warps.degrees, random_);
    for (const Window& window : near) examples.push_back({ferns_.leaves_by(window, warp), true});
  }
  random_.shuffle(examples);
  ferns_.learn(examples, vote_threshold_);
}

Findings Cascade::detect(const Views& views) const {
  Findings findings;
  // Both stages have to be passed, and the ferns leave the variance far fewer windows to test.
  ferns_.scan(views.blurred->image, windows_, [&](const Ferns::Response& response) {
    if (has_variance(views, response.window)) findings.responses.push_back(response);
  });
  std::ranges::stable_sort(findings.responses, std::greater(), &Ferns::Response::votes);
  for (const auto& [window, votes] : findings.responses) {
    if (votes <= vote_threshold_ || findings.candidates.size() == kMostCandidates) break;
    Box box = windows_.box(window);
    const PatchModel::Verdict verdict = patches_.judge({*views.integral, box});
    box.score = verdict.conservative;
    findings.candidates.push_back(box);
    if (verdict.confidence > patch_threshold_) findings.detections.push_back(box);
  }
  return findings;
}

float Cascade::conservative_confidence(const Views& views, const Box& box) const {
  return patches_.judge({*views.integral, box}).conservative;
}

bool Cascade::learn(const Views& views, const Box& target, const Findings& findings) {
  const Patch patch(*views.integral, target);
  const PatchModel::Verdict verdict = patches_.judge(patch);
  if (verdict.confidence < 0.5F || patch.variance < least_variance_ ||
      verdict.negative_similarity > 0.95F) {
    return false;
  }
  std::vector<Window> background;
  for (const Ferns::Response& response : findings.responses) {
    if (is_background(windows_.box(response.window), target)) background.push_back(response.window);
  }
  teach_ferns(views, target, {.count = 10, .degrees = 10}, background);
  patches_.learn_positive(patch, patch_threshold_, random_);
  for (const Box& box : findings.candidates) {
    if (is_background(box, target)) patches_.learn_negative({*views.integral, box}, random_);
  }
  return true;
}

}  // namespace dsv::tld
