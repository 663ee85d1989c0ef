#include <gtest/gtest.h>

#include <numeric>

#include "dsv/track/struck/haar.h"
#include "dsv/track/struck/kernel.h"
#include "support/tracking.h"

namespace dsv::test {
namespace {

using namespace struck;

// Every rectangle of its features has whole sides.
constexpr Size kBox{60, 120};

std::vector<double> features_by_definition(const cv::Mat1b& grey, cv::Point corner) {
  std::vector<double> features;
  for (int pattern = 0; pattern < 6; ++pattern) {
    for (int index = 0; index < 32; ++index) {
      const int w = kBox.width / 5 * (1 + index % 2);
      const int h = kBox.height / 5 * (1 + index % 2);
      const cv::Point centre(kBox.width / 5 * (1 + index / 2 % 4),
                             kBox.height / 5 * (1 + index / 8));
      const cv::Mat1b part = grey({corner + centre - cv::Point(w / 2, h / 2), cv::Size(w, h)});
      double sum = 0;
      for (int y = 0; y < h; ++y) {
        for (int x = 0; x < w; ++x) {
          const double upper = y < h / 2 ? 2 : -2;
          const double left = x < w / 2 ? 2 : -2;
          const bool middle = (4 * x / w + 1) / 2 == 1 && (4 * y / h + 1) / 2 == 1;
          const std::array weights{upper,
                                   left,
                                   3 * x / w == 1 ? -3 : 1.5,
                                   3 * y / h == 1 ? -3 : 1.5,
                                   upper * left / 2,
                                   middle ? -4 : 4.0 / 3};
          sum += weights[pattern] * part(y, x);
        }
      }
      features.push_back(sum / (255 * w * h));
    }
  }
  return features;
}

TEST(Struck, FeaturesAndKernelsAreAsDefined) {
  const cv::Mat1b grey = texture({101, 133}, 2, 5);
  Frame frame{.size = {grey.cols, grey.rows}, .model = ColourModel::kGray};
  frame.planes[0] = {grey.data, grey.cols};
  for_each_target([&] {
    Scene scene;
    scene.show(frame);
    const auto integral = scene.view<IntegralView>(frame.size);
    const HaarFeatures features(kBox, grey.cols);
    const int corner = 9 * IntegralView::pitch_for(grey.cols) + 3;
    std::array<int32_t, SampleBlock::kSamples> corners{};
    std::iota(corners.begin(), corners.end(), corner);
    SampleBlock run;
    SampleBlock each;
    features.of_run(*integral, corner, run);
    features.of_each(*integral, corners.data(), each);

    std::vector<Sample> samples;
    std::vector<std::vector<double>> exact;
    for (int i = 0; i < SampleBlock::kSamples; ++i) {
      samples.push_back(run.sample(i));
      exact.push_back(features_by_definition(grey, {3 + i, 9}));
      EXPECT_EQ(each.sample(i).features, samples[i].features);
      for (int k = 0; k < kFeatures; ++k)
        ASSERT_NEAR(samples[i].features[k], exact[i][k] * kUnit, 0.51) << k;
    }

    samples.pop_back();  // Leaves a remainder for every width of the loop.
    std::vector<float> weights(samples.size());
    std::iota(weights.begin(), weights.end(), -7.0F);
    std::array<float, SampleBlock::kSamples> sums{};
    weighted_kernels(run, samples, weights.data(), sums.data());
    for (int i = 0; i < SampleBlock::kSamples; ++i) {
      std::vector<float> values(samples.size());
      kernels(run.sample(i), samples, values.data());
      double sum = 0;
      for (size_t k = 0; k < samples.size(); ++k) {
        EXPECT_NEAR(values[k] + 1, std::exp(-0.2 * cv::norm(exact[i], exact[k], cv::NORM_L2SQR)),
                    5e-4);
        sum += weights[k] * values[k];
      }
      EXPECT_NEAR(sums[i], sum, 1e-4);
    }
  });
}

}  // namespace
}  // namespace dsv::test
