#include "dsv/track/struck/learner.h"

#include <algorithm>
#include <cmath>

#include "dsv/track/struck/kernel.h"

namespace dsv::struck {
namespace {

constexpr double kSlackCost = 100;
constexpr double kLeastGain = 1e-5;
constexpr double kLeastBeta = 1e-8;
constexpr int kRounds = 10;
constexpr int kStepsInRound = 10;
constexpr size_t kNone = SIZE_MAX;

}  // namespace

double Learner::SupportVector::cap() const { return box == 0 ? kSlackCost : 0; }

void Learner::score(const SampleBlock& block, float* scores) const {
  weighted_kernels(block, samples_, weights_.data(), scores);
}

void Learner::learn(Lesson lesson) {
  const Lesson& fresh = *lessons_.emplace_back(std::make_unique<Lesson>(std::move(lesson)));
  std::array<float, SampleBlock::kSamples> scores{};
  score(fresh.blocks.front(), scores.data());
  const size_t target = add_vector(fresh, 0, -scores.front());
  step(target, worst_box(fresh));
  keep_budget();

  for (int round = 0; round < kRounds && !lessons_.empty(); ++round) {
    const Lesson& old = random_lesson();
    if (const size_t gaining = steepest_pair(old).first; gaining != kNone)
      step(gaining, worst_box(old));
    for (int i = 0; i < kStepsInRound && !lessons_.empty(); ++i) {
      const auto [gaining, losing] = steepest_pair(random_lesson());
      if (gaining != kNone) step(gaining, losing);
    }
    keep_budget();
  }
}

size_t Learner::add_vector(const Lesson& lesson, int box, double gradient) {
  const size_t index = vectors_.size();
  vectors_.push_back({.lesson = &lesson, .box = box, .gradient = gradient});
  samples_.push_back(
      lesson.blocks[box / SampleBlock::kSamples].sample(box % SampleBlock::kSamples));
  weights_.push_back(0);
  kernels(samples_.back(), samples_, kernels_[index].data());
  for (size_t other = 0; other < index; ++other) kernels_[other][index] = kernels_[index][other];
  return index;
}

void Learner::remove_vector(size_t index) {
  const size_t last = vectors_.size() - 1;
  const auto fill_gap = [&](auto& items) {
    items[index] = items[last];
    items.pop_back();
  };
  fill_gap(vectors_);
  fill_gap(samples_);
  fill_gap(weights_);
  kernels_[index] = kernels_[last];
  for (size_t other = 0; other < last; ++other) kernels_[other][index] = kernels_[other][last];
}

size_t Learner::worst_box(const Lesson& lesson) {
  std::vector<float> violations(lesson.blocks.size() * SampleBlock::kSamples);
  for (size_t i = 0; i < lesson.blocks.size(); ++i)
    score(lesson.blocks[i], &violations[i * SampleBlock::kSamples]);
  violations.resize(lesson.losses.size());
  std::ranges::transform(violations, lesson.losses, violations.begin(), std::plus());
  const int box = static_cast<int>(std::ranges::max_element(violations) - violations.begin());
  for (size_t i = 0; i < vectors_.size(); ++i) {
    if (vectors_[i].lesson == &lesson && vectors_[i].box == box) return i;
  }
  return add_vector(lesson, box, -violations[box]);
}

std::pair<size_t, size_t> Learner::steepest_pair(const Lesson& lesson) const {
  size_t gaining = kNone;
  size_t losing = kNone;
  for (size_t i = 0; i < vectors_.size(); ++i) {
    const SupportVector& vector = vectors_[i];
    if (vector.lesson != &lesson) continue;
    if (vector.beta < vector.cap() &&
        (gaining == kNone || vector.gradient > vectors_[gaining].gradient)) {
      gaining = i;
    }
    if (losing == kNone || vector.gradient < vectors_[losing].gradient) losing = i;
  }
  return {gaining, losing};
}

void Learner::step(size_t gaining, size_t losing) {
  const SupportVector& up = vectors_[gaining];
  const double gain = up.gradient - vectors_[losing].gradient;
  // Alike samples have no curvature, and the step goes to the cap.
  const double curvature = std::abs(2.0 * kernels_[gaining][losing]);
  move_weight(gaining, losing,
              gain < kLeastGain ? 0 : std::min(gain / curvature, up.cap() - up.beta));
}

// Also drops either vector if it is left with no weight.
void Learner::move_weight(size_t gaining, size_t losing, double amount) {
  vectors_[gaining].beta += amount;
  vectors_[losing].beta -= amount;
  for (size_t i = 0; amount != 0 && i < vectors_.size(); ++i)
    vectors_[i].gradient -= amount * (double{kernels_[gaining][i]} - kernels_[losing][i]);
  const Lesson* const lesson = vectors_[gaining].lesson;
  const size_t before = vectors_.size();
  const auto settle = [&](size_t index) {
    weights_[index] = static_cast<float>(vectors_[index].beta);
    if (std::abs(vectors_[index].beta) < kLeastBeta) remove_vector(index);
  };
  // The later first, since a removal moves the last.
  settle(std::max(gaining, losing));
  if (gaining != losing) settle(std::min(gaining, losing));
  if (vectors_.size() < before) forget_if_spent(lesson);
}

// A lesson's weights sum to 0, so without vectors of both signs only rounding errors are left.
void Learner::forget_if_spent(const Lesson* lesson) {
  const auto has_vector = [&](bool positive) {
    return std::ranges::any_of(vectors_, [&](const SupportVector& vector) {
      return vector.lesson == lesson && (vector.box == 0) == positive;
    });
  };
  if (has_vector(true) && has_vector(false)) return;
  for (size_t index = vectors_.size(); index-- > 0;) {
    if (vectors_[index].lesson == lesson) remove_vector(index);
  }
  std::erase_if(lessons_, [&](const auto& held) { return held.get() == lesson; });
}

void Learner::keep_budget() {
  while (vectors_.size() > kBudget) {
    double least_effect = INFINITY;
    std::pair<size_t, size_t> cheapest{kNone, kNone};
    for (size_t positive = 0; positive < vectors_.size(); ++positive) {
      if (vectors_[positive].box != 0) continue;
      for (size_t i = 0; i < vectors_.size(); ++i) {
        if (vectors_[i].lesson != vectors_[positive].lesson || i == positive) continue;
        const double effect = vectors_[i].beta * vectors_[i].beta * -kernels_[positive][i];
        if (effect >= least_effect) continue;
        least_effect = effect;
        cheapest = {i, positive};
      }
    }
    const auto [negative, positive] = cheapest;
    move_weight(negative, positive, -vectors_[negative].beta);
  }
}

}  // namespace dsv::struck
