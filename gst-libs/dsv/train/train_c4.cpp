#include "dsv/detect/c4/kernel_stage.h"
#include "dsv/detect/c4/linear_stage.h"
#include "dsv/train/mining.h"

namespace dsv::training {
namespace {

using c4::kFeatures;
using c4::kKnots;

constexpr WindowGeometry kGeometry{c4::kWindow, c4::kBorder, c4::kStride,
                                   1.25,        c4::pyramid, c4::window_grid};

class StageLearner : public Learner {
 public:
  explicit StageLearner(std::string name) : Learner(std::move(name), kGeometry) {}

 protected:
  virtual Example example_of(const c4::Descriptor& counts) const = 0;

  // Gathers windows_of(level, strip) from the whole pyramid.
  template <class WindowsOf>
  static std::vector<ScoredPlace> scan_strips(const RgbImage& image, WindowsOf windows_of) {
    std::vector<c4::CensusLevel> levels;
    c4::take_census(image, levels);
    std::vector<ScoredPlace> found;
    for (const c4::Strip& strip : c4::strips_of(levels)) {
      for (const auto& [x, y, score] : windows_of(levels[strip.level], strip)) {
        found.push_back({{strip.level, x, y}, score});
      }
    }
    return found;
  }

 private:
  std::vector<Example> describe(const RgbImage& image, std::span<const Place> places) const final {
    std::vector<c4::CensusLevel> levels;
    c4::take_census(image, levels);
    std::vector<Example> examples;
    for (const Place& place : places) {
      examples.push_back(example_of(c4::describe(levels[place.level], {place.x, place.y})));
    }
    return examples;
  }
};

class LinearLearner : public StageLearner {
 public:
  LinearLearner() : StageLearner("linear stage") {}

  const trained::Filter& filter() const { return filter_; }

 private:
  static constexpr float kCountUnit = 1.0F / 32;

  Example example_of(const c4::Descriptor& counts) const override {
    std::vector<float> features(counts.begin(), counts.end());
    for (float& feature : features) feature *= kCountUnit;
    return Example(features);
  }

  void adopt(const LinearSvm& svm) override {
    filter_ = trained::quantise(svm.weights, svm.bias, c4::kFilters[0]);
    filter_.scale *= kCountUnit;
  }

  std::vector<ScoredPlace> scan(const RgbImage& image, float threshold) const override {
    const c4::LinearStage stage(filter_);
    return scan_strips(image, [&](const c4::CensusLevel& level, c4::Strip strip) {
      return stage.scan(level, strip, threshold);
    });
  }

  trained::Filter filter_;
};

// A count becomes one feature for each span between knots: the part of the span that it covers,
// over the root of the span. The dot product of two such lists is the smaller count, exactly
// unless both end within one span. So a linear solver trains the kernel SVM.
class KernelLearner : public StageLearner {
 public:
  explicit KernelLearner(const trained::Filter& linear)
      : StageLearner("kernel stage"), linear_(linear) {}

  const trained::Filter& filter() const { return filter_; }

 private:
  static int span_start(size_t knot) { return knot == 0 ? 0 : kKnots[knot - 1]; }
  static float unit(size_t knot) {
    return 0.125F / std::sqrt(static_cast<float>(kKnots[knot] - span_start(knot)));
  }

  Example example_of(const c4::Descriptor& counts) const override {
    std::vector<float> features;
    features.reserve(c4::kFilters[1].length);
    for (size_t knot = 0; knot < kKnots.size(); ++knot) {
      const int start = span_start(knot);
      const float step = unit(knot);
      for (const int count : counts) {
        features.push_back(step *
                           static_cast<float>(std::clamp<int>(count, start, kKnots[knot]) - start));
      }
    }
    return Example(features);
  }

  // A span's slope weighs min(count, its end) - min(count, its start).
  void adopt(const LinearSvm& svm) override {
    std::vector<double> weights(svm.weights.size());
    for (size_t i = 0; i < weights.size(); ++i) {
      const double slope = svm.weights[i] * unit(i / kFeatures);
      weights[i] = slope;
      if (i >= kFeatures) weights[i - kFeatures] -= slope;
    }
    filter_ = trained::quantise(weights, svm.bias, c4::kFilters[1]);
  }

  std::vector<ScoredPlace> scan(const RgbImage& image, float threshold) const override {
    const c4::KernelStage stage(filter_);
    return scan_strips(image, [&](const c4::CensusLevel& level, c4::Strip strip) {
      return stage.rescore(level, linear_.candidates(level, strip), threshold);
    });
  }

  c4::LinearStage linear_;
  trained::Filter filter_;
};

}  // namespace

std::string train_c4(const Job& job) {
  LinearLearner linear;
  std::vector<Negative> hard =
      teach(job, linear, random_negatives(job, kGeometry), job.rounds).sources;
  KernelLearner kernel(linear.filter());
  teach(job, kernel, std::move(hard), job.rounds);
  return trained::encode(c4::kSchema, std::array{linear.filter(), kernel.filter()});
}

}  // namespace dsv::training
