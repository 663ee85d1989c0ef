#pragma once

#include <compare>

#include "dsv/image/rgb_image.h"
#include "dsv/train/svm.h"
#include "dsv/train/trainer.h"

namespace dsv::training {

// A window of an image's pyramid, by its top left corner.
struct Place {
  size_t level;
  int x;
  int y;

  auto operator<=>(const Place&) const = default;
};

struct ScoredPlace {
  Place place;
  float score;
};

struct WindowGeometry {
  Size window;
  int first_corner;
  int stride;
  double scale_step;
  std::vector<Size> (*pyramid)(Size image);
  Size (*window_grid)(Size level);
};

// One SVM of a detector, reached through the detector's own code. Threads share the const calls.
class Learner {
 public:
  Learner(std::string name, const WindowGeometry& geometry)
      : name_(std::move(name)), geometry_(geometry) {}
  virtual ~Learner() = default;

  const std::string& name() const { return name_; }
  const WindowGeometry& geometry() const { return geometry_; }

  // `places` are sorted by level.
  virtual std::vector<Example> describe(const RgbImage& image,
                                        std::span<const Place> places) const = 0;
  virtual void adopt(const LinearSvm& svm) = 0;
  // The windows to which the adopted SVM gives `threshold` or more.
  virtual std::vector<ScoredPlace> scan(const RgbImage& image, float threshold) const = 0;

 private:
  std::string name_;
  WindowGeometry geometry_;
};

// A window of one of the job's backgrounds.
struct Negative {
  size_t background;
  bool enlarged;
  Place place;

  auto operator<=>(const Negative&) const = default;
};

std::vector<Negative> random_negatives(const Job& job, const WindowGeometry& geometry);

struct Lesson {
  LinearSvm svm;
  std::vector<Example> positives;
  std::vector<Example> negatives;
  std::vector<Negative> sources;  // One for each of the negatives.
};

// Fits an SVM to the people and `negatives`. Then, in each round, swaps the negatives that it finds
// easy for the hardest in all backgrounds, and fits again. The learner has adopted the last SVM.
Lesson teach(const Job& job, Learner& learner, std::vector<Negative> negatives, int rounds);

}  // namespace dsv::training
