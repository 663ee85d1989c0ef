#include "dsv/detect/acf/acf.h"

#include <gtest/gtest.h>

#include <fstream>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <random>

#include "dsv/detect/acf/cascade.h"
#include "dsv/detect/acf/pyramid.h"
#include "support/detectors.h"

namespace dsv::test {
namespace {

using Channels = std::vector<cv::Mat1d>;

Channels luv_by_definition(const cv::Mat3b& rgb) {
  cv::Mat3d luv(rgb.size());
  std::transform(rgb.begin(), rgb.end(), luv.begin(), [](const cv::Vec3b& pixel) {
    const cv::Vec3d xyz = cv::Matx33d(.430574, .341550, .178325, .222015, .706655, .071330, .020183,
                                      .129553, .939180) *
                          (cv::Vec3d(pixel) / 255);
    const double y = std::floor(1024 * xyz[1]) / 1024;
    const double light =
        (y > std::pow(6.0 / 29, 3) ? 116 * std::cbrt(y) - 16 : y * std::pow(29.0 / 3, 3)) / 270;
    const double total = xyz[0] + 15 * xyz[1] + 3 * xyz[2] + 1e-35;
    return cv::Vec3d(light, 13 * light * (4 * xyz[0] / total - .197833) + 88.0 / 270,
                     13 * light * (9 * xyz[1] / total - .468331) + 134.0 / 270);
  });
  Channels channels;
  cv::split(luv, channels);
  return channels;
}

cv::Mat1d smoothed(const cv::Mat1d& plane, const std::vector<double>& triangle) {
  const cv::Mat1d kernel = cv::Mat1d(triangle, true) / cv::sum(triangle)[0];
  cv::Mat1d result;
  cv::sepFilter2D(plane, result, -1, kernel, kernel, {-1, -1}, 0, cv::BORDER_REFLECT);
  return result;
}

cv::Mat1d resampled(const cv::Mat1d& plane, Size size) {
  cv::Mat1d result;
  cv::resize(plane, result, {size.width, size.height}, 0, 0,
             size.width > plane.cols ? cv::INTER_LINEAR : cv::INTER_AREA);
  return result;
}

cv::Vec2d gradient_at(const cv::Mat1d& plane, int x, int y) {
  const int left = std::max(x - 1, 0);
  const int right = std::min(x + 1, plane.cols - 1);
  const int top = std::max(y - 1, 0);
  const int bottom = std::min(y + 1, plane.rows - 1);
  return {(plane(y, right) - plane(y, left)) / (right - left),
          (plane(bottom, x) - plane(top, x)) / (bottom - top)};
}

// With an image smoothing of 1.
Channels channels_by_definition(Channels luv, Size cells, const acf::ChannelOptions& options) {
  const int shrink = options.shrink;
  for (cv::Mat1d& plane : luv)
    plane = smoothed(resampled(plane, {cells.width * shrink, cells.height * shrink}), {1, 2, 1});
  cv::Mat1d magnitude = cv::Mat1d::zeros(luv[0].size());
  cv::Mat1d turn = magnitude.clone();
  for (const cv::Mat1d& plane : luv) {
    plane.forEach([&](double /*value*/, const int* at) {
      const cv::Vec2d gradient = gradient_at(plane, at[1], at[0]);
      if (cv::norm(gradient) <= magnitude(at)) return;
      magnitude(at) = cv::norm(gradient);
      turn(at) = std::acos((gradient[1] < 0 ? -1 : 1) * gradient[0] / magnitude(at)) * 6 /
                 std::numbers::pi;
    });
  }
  cv::divide(magnitude, smoothed(magnitude, {1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1}) + 0.005, magnitude);

  Channels channels;
  for (const cv::Mat1d& plane : {luv[0], luv[1], luv[2], magnitude})
    channels.push_back(resampled(plane, cells));
  const auto share = [&](int pixel, int cell, int count) {
    if (!options.soft_cells) return pixel / shrink == cell ? 1.0 : 0.0;
    return std::max(0.0, 1 - std::abs((pixel + 0.5) / shrink - 0.5 - cell)) *
           (cell == 0 || cell == count - 1 ? 8.0 / 7 : 1);
  };
  for (int bin = 0; bin < 6; ++bin) {
    cv::Mat1d histogram = cv::Mat1d::zeros(cells.height, cells.width);
    histogram.forEach([&](double& sum, const int* at) {
      const cv::Rect near =
          cv::Rect((at[1] - 1) * shrink, (at[0] - 1) * shrink, 3 * shrink, 3 * shrink) &
          cv::Rect({}, turn.size());
      for (int y = near.y; y < near.br().y; ++y) {
        for (int x = near.x; x < near.br().x; ++x) {
          sum += magnitude(y, x) *
                 std::max(0.0, 1 - std::abs(std::remainder(turn(y, x) - bin, 6))) *
                 share(x, at[1], cells.width) * share(y, at[0], cells.height) / (shrink * shrink);
        }
      }
    });
    channels.push_back(histogram);
  }
  return channels;
}

acf::Model small_model(const acf::ChannelOptions& options, int enlarged_octaves) {
  return {.channels = options,
          .pyramid = {.levels_per_octave = 4,
                      .enlarged_octaves = enlarged_octaves,
                      .approximated = 3,
                      .lambdas = {0, 0.11, 0.2},
                      .padding = {2, 3},
                      .smallest_width = 12,
                      .smallest_height = 20,
                      .channel_smoothing = 0.5}};
}

// Returns the largest mean error of any channel of any level.
double compare_pyramid(const acf::Model& model, const cv::Mat3b& rgb) {
  acf::Pyramid pyramid(model, {rgb.cols, rgb.rows});
  std::vector<Channels> ours(pyramid.levels().size());
  pyramid.visit(to_image(rgb), 3, [&](size_t level, const Planes& planes) {
    for (int channel = 0; channel < acf::kChannels; ++channel)
      ours[level].push_back(to_mat(planes, channel));
  });
  EXPECT_GT(pyramid.levels().size(), 6);
  Channels luv = luv_by_definition(rgb);
  std::vector<Channels> computed;
  for (size_t i = 0; i < pyramid.levels().size(); i += 4) {
    const auto& level = pyramid.levels()[i];
    computed.push_back(channels_by_definition(luv, level.cells, model.channels));
    if (level.scale != 0.5) continue;
    for (cv::Mat1d& plane : luv) plane = resampled(plane, {plane.cols / 2, plane.rows / 2});
  }

  double largest = 0;
  for (size_t i = 0; i < ours.size(); ++i) {
    const auto& level = pyramid.levels()[i];
    const size_t nearest = std::min((i + 1) / 4, computed.size() - 1);
    for (int channel = 0; channel < acf::kChannels; ++channel) {
      const double lambda = channel < 3 ? 0 : channel == 3 ? 0.11 : 0.2;
      const double gain = std::pow(level.scale / pyramid.levels()[4 * nearest].scale, -lambda);
      cv::Mat1d expected =
          smoothed(resampled(computed[nearest][channel], level.cells) * gain, {1, 7.6, 1});
      cv::copyMakeBorder(expected, expected, 3, 3, 2, 2,
                         channel < 3 ? cv::BORDER_REPLICATE : cv::BORDER_CONSTANT);
      largest = std::max(largest, cv::norm(ours[i][channel](cv::Rect({}, expected.size())),
                                           expected, cv::NORM_L1) /
                                      static_cast<double>(expected.total()));
    }
  }
  return largest;
}

TEST(Acf, EveryLevelFollowsTheDefinition) {
  const cv::Mat3b even = frame_100()({320, 160, 128, 136}).clone();
  const cv::Mat3b odd = frame_100()({320, 160, 91, 75}).clone();
  for_each_target([&] {
    EXPECT_LT(compare_pyramid(small_model({.image_smoothing = 1}, 0), even), 1e-4);
    EXPECT_LT(compare_pyramid(small_model({.image_smoothing = 1}, 0), odd), 1e-4);
    EXPECT_LT(compare_pyramid(
                  small_model({.shrink = 2, .image_smoothing = 1, .soft_cells = true}, 1), odd),
              1e-4);
  });
}

// Trees of uneven depth, on features from 0 to 1.
std::vector<std::vector<acf::Node>> random_trees(int features, int depth, std::mt19937& random) {
  std::uniform_real_distribution<float> unit;
  std::vector<std::vector<acf::Node>> trees(13);
  for (auto& tree : trees) {
    std::vector<int> depths{0};
    for (size_t slot = 0; slot < depths.size(); ++slot) {
      const bool splits = depths[slot] < depth && unit(random) < 0.8;
      tree.push_back({static_cast<int>(random() % features), unit(random),
                      splits ? static_cast<int>(depths.size()) : 0, unit(random) - 0.57F});
      if (splits) depths.resize(depths.size() + 2, depths[slot] + 1);
    }
  }
  return trees;
}

TEST(Acf, TheCascadeKeepsWhatAWalkOfEachWindowKeeps) {
  constexpr Size kCells{41, 13};
  std::mt19937 random(1);
  const Planes channels(kCells, acf::kChannels);
  for (int i = 0; i < kCells.area() * acf::kChannels; ++i)
    channels.row(i / kCells.width %
                 kCells.height)[static_cast<int>(i / kCells.area())][i % kCells.width] =
        std::uniform_real_distribution<float>()(random);

  for (const auto& [depth, stride] : {std::pair(2, 1), std::pair(5, 2)}) {
    const acf::Model model{
        .window = {3, 5}, .stride = stride, .trees = random_trees(150, depth, random)};
    std::vector<cv::Point3f> expected;
    for (int y = 0; y + 5 <= kCells.height; y += stride) {
      for (int x = 0; x + 3 <= kCells.width; x += stride) {
        float sum = 0;
        const auto survives = [&](const std::vector<acf::Node>& tree) {
          acf::Node node = tree.front();
          while (node.below != 0) {
            const float feature =
                channels.row(y + node.feature % 5)[node.feature / 15][x + node.feature / 5 % 3];
            node = tree[node.below + (feature < node.threshold ? 0 : 1)];
          }
          return (sum += node.output) > -1;
        };
        if (std::ranges::all_of(model.trees, survives)) expected.emplace_back(x, y, sum);
      }
    }
    ASSERT_GT(expected.size(), 5);
    ASSERT_LT(expected.size(), 0.9 * 39 * 9 / (stride * stride));
    for_each_target([&] {
      std::vector<cv::Point3f> ours;
      for (const acf::Window& window : acf::Cascade(model, kCells.width, -1).scan(channels, kCells))
        ours.emplace_back(window.x, window.y, window.score);
      EXPECT_EQ(ours, expected);
    });
  }
}

class PublishedAcf : public testing::TestWithParam<const char*> {};

// The expected boxes are for FFmpeg's conversion to RGB, which is a level or two from ours.
cv::Mat3b frame_100_by_ffmpeg() {
  const Scratch scratch;
  const auto quoted = [](const std::string& word) {
    return take_string(g_shell_quote(word.c_str()));
  };
  const std::string command = fmt::format(
      "ffmpeg -nostdin -v error -i {} -vf trim=start_frame=100 -frames 1 -vsync 0 -pix_fmt rgb24 "
      "{}",
      quoted(footage_path()), quoted(scratch / "frame.rgb"));
  g_spawn_command_line_sync(command.c_str(), nullptr, nullptr, nullptr, nullptr);
  const std::string bytes = read_file(scratch / "frame.rgb", 2);
  return cv::Mat(std::vector<uint8_t>(bytes.begin(), bytes.end()), true).reshape(3, 576);
}

TEST_P(PublishedAcf, GivesTheBoxesOfTheAuthorsKernels) {
  SKIP_WITHOUT_MODEL(GetParam());
  std::ifstream file(published_path(find_detector(GetParam())).parent_path() /
                     "expected-boxes.txt");
  if (!file) GTEST_SKIP() << "expected-boxes.txt is not beside the model";
  file.ignore(1000, '\n');
  Boxes expected(5);
  for (Box& box : expected) file >> box.x >> box.y >> box.width >> box.height >> box.score;
  const RgbImage image = to_image(frame_100_by_ffmpeg());
  for_each_target([&] {
    const Boxes found = make_named(GetParam())->detect(image);
    ASSERT_GE(found.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_GT(intersection_over_union(found[i], expected[i]), 0.99) << i;
      EXPECT_NEAR(found[i].score, expected[i].score, 2.2) << i;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Acf, PublishedAcf, testing::Values("acf-inria", "acf-caltech"));

}  // namespace
}  // namespace dsv::test
