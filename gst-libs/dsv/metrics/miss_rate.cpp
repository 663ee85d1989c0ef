#include "dsv/metrics/miss_rate.h"

#include <cmath>
#include <limits>

namespace dsv {

MissRateCurve::MissRateCurve(std::span<const JudgedFrame> frames)
    : bootstrap_(frames.size(),
                 frames.empty() ? 0 : frames.back().number - frames.front().number + 1),
      blocks_(bootstrap_.blocks()),
      frames_(static_cast<double>(frames.size())) {
  for (size_t i = 0; i < frames.size(); ++i) {
    const int block = bootstrap_.block_of(i);
    ++blocks_[block].frames;
    blocks_[block].people += frames[i].people;
    people_ += frames[i].people;
    for (const auto& [score, outcomes] : frames[i].detections) {
      if (outcomes[0] != Outcome::kIgnored)
        entries_.push_back({score, block, outcomes[0] == Outcome::kHit});
    }
  }
  std::ranges::stable_sort(entries_, std::greater(), &Entry::score);
}

double MissRateCurve::log_average(const BlockBootstrap::Draw& draw) const {
  double frames = 0;
  double people = 0;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    frames += static_cast<double>(draw[i]) * blocks_[i].frames;
    people += static_cast<double>(draw[i]) * blocks_[i].people;
  }
  if (people == 0) return NAN;

  constexpr int kPoints = 9;
  // Without a floor, one miss rate of 0 would hide the other eight.
  constexpr double kFloor = 1e-10;
  double log_sum = 0;
  int64_t hits = 0;
  int64_t false_positives = 0;
  auto entry = entries_.begin();
  for (int point = 0; point < kPoints; ++point) {
    const auto allowed = static_cast<int64_t>(frames * std::pow(10, (point - 8) / 4.0) + 1e-9);
    for (; entry != entries_.end(); ++entry) {
      const int count = draw[entry->block];
      if (!entry->hit && false_positives + count > allowed) break;
      (entry->hit ? hits : false_positives) += count;
    }
    const double miss_rate = 1 - static_cast<double>(hits) / people;
    if (point == 0 && miss_rate == 0) return 0;
    log_sum += std::log(std::max(miss_rate, kFloor));
  }
  return std::exp(log_sum / kPoints);
}

std::vector<double> MissRateCurve::resampled_accuracies() const {
  std::vector<double> accuracies;
  for (const auto& draw : bootstrap_.draws()) accuracies.push_back(1 - log_average(draw));
  return accuracies;
}

MissRateCurve::Point MissRateCurve::at_threshold(float threshold) const {
  double hits = 0;
  double false_positives = 0;
  for (const Entry& entry : entries_) {
    if (entry.score < threshold) break;
    ++(entry.hit ? hits : false_positives);
  }
  return {false_positives / frames_, hits / people_};
}

float MissRateCurve::threshold_for(double fppi) const {
  if (entries_.empty()) return 0;
  float threshold = std::nextafter(entries_.front().score, std::numeric_limits<float>::max());
  double false_positives = 0;
  for (size_t i = 0; i < entries_.size(); ++i) {
    if (!entries_[i].hit && ++false_positives / frames_ > fppi) break;
    // A threshold cannot part equal scores.
    if (i + 1 == entries_.size() || entries_[i + 1].score < entries_[i].score) {
      threshold = entries_[i].score;
    }
  }
  return threshold;
}

std::vector<MissRateCurve::Point> MissRateCurve::points() const {
  std::vector<Point> steps{{0, 0 / people_}};
  double hits = 0;
  for (const Entry& entry : entries_) {
    if (entry.hit) {
      steps.back().recall = ++hits / people_;
    } else {
      steps.push_back({static_cast<double>(steps.size()) / frames_, steps.back().recall});
    }
  }
  return steps;
}

}  // namespace dsv
