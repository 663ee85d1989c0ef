#include "dsv/distort/noise.h"

#include <gtest/gtest.h>

#include <numbers>

#include "support/pictures.h"

namespace dsv::test {
namespace {

// 16 levels: eight deviations fit either side of mid-grey, and rounding is small beside it.
constexpr double kDeviation = 16;
constexpr Size kField{512, 512};

cv::Mat1d field(int channel, uint32_t seed, int frame, Size size = kField) {
  Picture picture("RGB", size);
  std::ranges::fill_n(picture.view().planes[0].data, std::ssize(picture.bytes()), 128);
  add_noise(picture.view(), {kDeviation / 255, seed}, frame);
  cv::Mat1d values;
  picture.component(channel).convertTo(values, CV_64F, 1, -128);
  return values;
}

cv::Mat1d standardised(const cv::Mat1d& values) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(values, mean, deviation);
  return (values - mean[0]) / deviation[0];
}

// The strongest correlation at any shift, in standard errors. Among 2^18 shifts of independent
// fields it passes 6 once in 2000 trials.
double strongest_correlation(const cv::Mat1d& a, const cv::Mat1d& b, bool skip_zero_shift) {
  cv::Mat first;
  cv::Mat second;
  cv::dft(standardised(a), first);
  cv::dft(standardised(b), second);
  cv::mulSpectrums(first, second, first, 0, true);
  cv::Mat1d correlation;
  cv::idft(first, correlation, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
  if (skip_zero_shift) correlation(0, 0) = 0;
  return cv::norm(correlation, cv::NORM_INF) / std::sqrt(static_cast<double>(a.total()));
}

double normal_tail(double deviations) { return std::erfc(deviations / std::numbers::sqrt2) / 2; }

TEST(Noise, IsGaussianOutToTheTails) {
  std::array<double, 256> counts{};
  double total = 0;
  for (int frame = 1; frame <= 100; ++frame) {
    Picture picture("GRAY8", {1024, 1024});
    std::ranges::fill_n(picture.view().planes[0].data, std::ssize(picture.bytes()), 128);
    add_noise(picture.view(), {kDeviation / 255, 0}, frame);
    for (const uint8_t level : picture.bytes()) ++counts[level];
    total += static_cast<double>(picture.bytes().size());
  }
  const auto moment = [&](int order) {
    double sum = 0;
    for (int level = 0; level < 256; ++level)
      sum += counts[level] * std::pow((level - 128) / kDeviation, order);
    return sum / total;
  };
  EXPECT_NEAR(moment(1), 0, 6e-4);
  EXPECT_NEAR(moment(2), 1 + 1.0 / 12 / kDeviation / kDeviation, 1e-3);
  EXPECT_NEAR(moment(3), 0, 3e-3);
  EXPECT_NEAR(moment(4), 3, 8e-3);

  // Each level and each tail, to five standard errors and a few parts in a thousand.
  const auto expect_count = [](double count, double expected, const std::string& what) {
    EXPECT_NEAR(count, expected, 5 * std::sqrt(expected) + 0.003 * expected) << what;
  };
  double above = 0;
  double below = 0;
  for (int step = 127; step >= 1; --step) {
    above += counts[128 + step];
    below += counts[128 - step];
    if (step > 5 * kDeviation) continue;
    const double tail = normal_tail((step - 0.5) / kDeviation);
    expect_count(above, total * tail, fmt::format("from +{}", step));
    expect_count(below, total * tail, fmt::format("from -{}", step));
    expect_count(counts[128 + step], total * (tail - normal_tail((step + 0.5) / kDeviation)),
                 fmt::format("at {}", step));
  }
}

TEST(Noise, HasTheVarianceAskedFor) {
  for (const double sigma : {0.005, 0.02, 0.1}) {
    Picture picture = Picture::flat("RGB", kField, {128, 128, 128});
    add_noise(picture.view(), {sigma, 5}, 1);
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(picture.rgb().reshape(1), mean, deviation);
    EXPECT_NEAR(deviation[0] / std::sqrt(255 * 255 * sigma * sigma + 1.0 / 12), 1, 0.004) << sigma;
  }
}

TEST(Noise, IsWhiteWithinAFrame) {
  for (int channel = 0; channel < 3; ++channel) {
    const cv::Mat1d values = field(channel, 0, 1);
    EXPECT_LT(strongest_correlation(values, values, true), 6);
    EXPECT_LT(strongest_correlation(values, field((channel + 1) % 3, 0, 1), false), 6);
    // Two values that share a radius are uncorrelated by construction; their squares need not be.
    EXPECT_LT(strongest_correlation(values.mul(values), values.mul(values), true), 6);
  }
  const cv::Mat1d wide = field(0, 0, 1, {8192, 32});
  EXPECT_LT(strongest_correlation(wide, wide, true), 6);
}

TEST(Noise, IsIndependentBetweenFramesAndSeeds) {
  const cv::Mat1d first = field(0, 0, 1);
  for (const auto& [seed, frame] :
       {std::pair{0, 2}, {0, 3}, {0, 257}, {0, 65537}, {1, 1}, {1, 2}, {2, 1}}) {
    for (int channel = 0; channel < 3; ++channel) {
      EXPECT_LT(strongest_correlation(first, field(channel, seed, frame), false), 6)
          << seed << " " << frame;
    }
  }
  EXPECT_LT(strongest_correlation(field(0, 1, 2), field(0, 2, 1), false), 6);
}

TEST(Noise, TheCorrelationTestSeesOneRepeatedBand) {
  const cv::Mat1d first = field(0, 0, 1);
  cv::Mat1d second = field(0, 0, 2);
  first.rowRange(0, 12).copyTo(second.rowRange(300, 312));
  EXPECT_GT(strongest_correlation(first, second, false), 6);
}

TEST(Noise, SaturatesAndNeverWraps) {
  for (const char* format : {"RGB", "GRAY8", "I420"}) {
    for (const double sigma : {0.005, 0.1, 1.0}) {
      const auto noisy = [&](uint8_t level) {
        Picture picture = Picture::flat(format, {256, 256}, {level, level, level});
        add_noise(picture.view(), {sigma, 0}, 1);
        return picture;
      };
      SCOPED_TRACE(fmt::format("{} sigma {}", format, sigma));
      // The mean of max(0, noise), less what the other end clips.
      const double deviation = 255 * sigma;
      const double lift =
          deviation * (1 - std::exp(-0.5 / sigma / sigma)) / std::sqrt(2 * std::numbers::pi) +
          255 * normal_tail(1 / sigma);
      const auto mean_of = [&](uint8_t level) {
        const Picture picture = noisy(level);
        const double mean = cv::mean(picture.component(0))[0];
        return picture.is_yuv() ? (mean - 16) * 255 / 219 : mean;
      };
      const double tolerance = 0.5 + deviation / 200;
      EXPECT_NEAR(mean_of(0), lift, tolerance);
      EXPECT_NEAR(mean_of(128), 128, tolerance);
      EXPECT_NEAR(mean_of(255), 255 - lift, tolerance);
    }
  }
}

TEST(Noise, DependsOnPositionAndNotOnLayoutOrCpu) {
  const cv::Mat3b original = Picture::random("RGB", {203, 9}).rgb();
  const auto noisy = [&](const std::string& format, int width, int padding) {
    Picture picture = Picture::from_rgb(format, original.colRange(0, width), padding);
    add_noise(picture.view(), {0.1, 9}, 77);
    return picture;
  };
  const cv::Mat3d expected = noisy("RGB", 203, 0).rgb();
  const Picture expected_yuv = noisy("I420", 203, 0);
  for_each_target([&] {
    for (const char* format : {"RGB", "BGR", "xRGB", "BGRA"}) {
      EXPECT_EQ(cv::norm(noisy(format, 71, 5).rgb(), expected.colRange(0, 71), cv::NORM_INF), 0)
          << format;
    }
    for (const char* format : {"I420", "NV12", "NV21"})
      EXPECT_EQ(distance(noisy(format, 203, 3), expected_yuv), 0) << format;
  });
}

TEST(Noise, OnYuvIsTheRgbNoiseConverted) {
  for (const char* format : {"I420", "YUY2", "Y444"}) {
    Picture yuv = Picture::flat(format, {70, 10}, {200, 120, 30});
    Picture rgb = Picture::from_rgb("RGB", yuv.rgb());
    add_noise(yuv.view(), {0.2, 1}, 4);
    add_noise(rgb.view(), {0.2, 1}, 4);
    EXPECT_LE(distance(yuv, Picture::from_rgb(format, rgb.rgb())), 1) << format;
  }
}

}  // namespace
}  // namespace dsv::test
