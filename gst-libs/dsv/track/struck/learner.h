#pragma once

#include <memory>
#include <vector>

#include "dsv/track/random.h"
#include "dsv/track/struck/samples.h"

namespace dsv::struck {

// What one frame teaches: boxes around the target, the first of them on it.
struct Lesson {
  std::vector<SampleBlock> blocks;
  std::vector<float> losses;  // One for each box.
};

// A structured-output SVM, learnt online by LaRank's steps within a budget of support vectors.
class Learner {
 public:
  static constexpr size_t kBudget = 100;

  explicit Learner(uint32_t seed) : random_(seed) {}

  void learn(Lesson lesson);
  // Gives one for each sample.
  void score(const SampleBlock& block, float* scores) const;

 private:
  // A round adds one vector before the budget is enforced, and a new lesson two.
  static constexpr size_t kMostVectors = kBudget + 2;

  struct SupportVector {
    const Lesson* lesson;
    int box;
    double beta = 0;
    double gradient = 0;

    double cap() const;
  };

  size_t add_vector(const Lesson& lesson, int box, double gradient);
  void remove_vector(size_t index);
  // The vector, new if need be, of the lesson's box with the lowest gradient.
  size_t worst_box(const Lesson& lesson);
  // Among the lesson's vectors: the one to gain weight, and the one to lose it.
  std::pair<size_t, size_t> steepest_pair(const Lesson& lesson) const;
  void step(size_t gaining, size_t losing);
  void move_weight(size_t gaining, size_t losing, double amount);
  void forget_if_spent(const Lesson* lesson);
  void keep_budget();
  const Lesson& random_lesson() { return *lessons_[random_.below(lessons_.size())]; }

  Random random_;
  std::vector<std::unique_ptr<Lesson>> lessons_;  // Those that have a support vector.
  // These three go by one index.
  std::vector<SupportVector> vectors_;
  std::vector<Sample> samples_;
  std::vector<float> weights_;
  std::array<std::array<float, kMostVectors>, kMostVectors> kernels_{};
};

}  // namespace dsv::struck
