#include <map>
#include <utility>

#include "dsv/detect/hog/hog.h"
#include "dsv/detect/hoglbp/windows.h"
#include "dsv/train/mining.h"

namespace dsv::training {
namespace {

using hoglbp::kFilters;

constexpr WindowGeometry kGeometry{hog::kWindow,    0, hog::kCell, hog::kScaleStep, hog::pyramid,
                                   hog::window_grid};

class PartLearner : public Learner {
 public:
  PartLearner(std::string name, hoglbp::Part part)
      : Learner(std::move(name), kGeometry), part_(part) {}

  const trained::Filter& filter() const { return filter_; }

 private:
  std::vector<Example> describe(const RgbImage& image,
                                std::span<const Place> places) const override {
    const std::vector<Size> levels = hog::pyramid(image.size());
    std::map<size_t, std::vector<hog::Window>> by_level;
    for (const Place& place : places) by_level[place.level].push_back({place.x, place.y});
    std::vector<Example> examples;
    for (const auto& [level, windows] : by_level) {
      for (hoglbp::Descriptor& descriptor : hoglbp::describe(image, levels[level], windows)) {
        keep_rows(descriptor.data(), hog::kLayout, part_.first_block, part_.end_block);
        keep_rows(&descriptor[hog::kLayout.length()], hoglbp::kPatternLayout, part_.first_pattern,
                  part_.end_pattern);
        examples.emplace_back(descriptor);
      }
    }
    return examples;
  }

  void adopt(const LinearSvm& svm) override {
    filter_ = trained::quantise(svm.weights, svm.bias, kFilters[0]);
  }

  std::vector<ScoredPlace> scan(const RgbImage& image, float threshold) const override {
    const hoglbp::Svm svm(filter_);
    const std::vector<Size> levels = hog::pyramid(image.size());
    std::vector<ScoredPlace> found;
    for (size_t level = 0; level < levels.size(); ++level) {
      for (const auto& [x, y, score] :
           hoglbp::score_windows(image, levels[level], svm, threshold)) {
        found.push_back({{level, x, y}, score});
      }
    }
    return found;
  }

  static void keep_rows(float* features, const hog::BlockLayout& layout, int first, int end) {
    for (int x = 0; x < layout.blocks.width; ++x) {
      std::fill(features + layout.index(x, 0), features + layout.index(x, first), 0.0F);
      std::fill(features + layout.index(x, end), features + layout.index(x + 1, 0), 0.0F);
    }
  }

  hoglbp::Part part_;
  trained::Filter filter_;
};

struct Responses {
  std::vector<double> by_block = std::vector<double>(kFilters[3].length);
  double total_score = 0;
};

Responses sum_responses(const LinearSvm& svm, const std::vector<Example>& examples) {
  Responses sums;
  for (const Example& example : examples) {
    sums.total_score += svm.score(example);
    example.for_each([&](int i, double value) {
      if (i < hog::kLayout.length())
        sums.by_block[i / hog::kBlockFeatures] += svm.weights[i] * value;
    });
  }
  return sums;
}

// Wang, Han and Yan's share of the bias for each block.
trained::Filter block_biases(const Lesson& lesson) {
  const Responses people = sum_responses(lesson.svm, lesson.positives);
  const Responses others = sum_responses(lesson.svm, lesson.negatives);
  // Too few examples can leave both totals on one side of zero.
  const double balance = std::abs(others.total_score / people.total_score);
  const double count = balance * static_cast<double>(lesson.positives.size()) +
                       static_cast<double>(lesson.negatives.size());
  std::vector<double> shares(people.by_block.size());
  std::ranges::transform(
      people.by_block, others.by_block, shares.begin(),
      [&](double person, double other) { return -(balance * person + other) / count; });
  return trained::quantise(shares, 0, kFilters[3]);
}

}  // namespace

std::string train_hoglbp(const Job& job) {
  PartLearner whole("whole body", hoglbp::kWholeBody);
  Lesson lesson = teach(job, whole, random_negatives(job, kGeometry), job.rounds);
  const trained::Filter biases = block_biases(lesson);
  const std::vector<Negative> hard = std::exchange(lesson, {}).sources;

  // These start from negatives that are hard already.
  PartLearner upper("upper body", hoglbp::kUpperBody);
  PartLearner lower("lower body", hoglbp::kLowerBody);
  for (PartLearner* part : {&upper, &lower}) teach(job, *part, hard, std::min(job.rounds, 1));
  return trained::encode(hoglbp::kSchema,
                         std::array{whole.filter(), upper.filter(), lower.filter(), biases});
}

}  // namespace dsv::training
