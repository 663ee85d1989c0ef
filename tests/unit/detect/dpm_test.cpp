#include "dsv/detect/dpm/dpm.h"

#include <gtest/gtest.h>

#include <numbers>
#include <opencv2/imgproc.hpp>
#include <random>

#include "dsv/detect/suppress.h"
#include "support/detectors.h"

namespace dsv::test {
namespace {

using Cell = cv::Vec<double, dpm::kFeatures>;
using Features = cv::Mat_<Cell>;

// cv::Mat's own fill stops at four channels.
Features filled(cv::Size size, const Cell& value) {
  Features features(size);
  std::fill(features.begin(), features.end(), value);
  return features;
}

Features histograms_by_definition(const cv::Mat3d& rgb, int cell) {
  Features sums = filled((rgb.size() + cv::Size(cell / 2, cell / 2)) / cell, Cell());
  for (int y = 1; y < sums.rows * cell - 1; ++y) {
    for (int x = 1; x < sums.cols * cell - 1; ++x) {
      const cv::Point at(std::min(x, rgb.cols - 2), std::min(y, rgb.rows - 2));
      const cv::Vec3d across = rgb(at.y, at.x + 1) - rgb(at.y, at.x - 1);
      const cv::Vec3d down = rgb(at.y + 1, at.x) - rgb(at.y - 1, at.x);
      cv::Vec2d best;
      for (int colour = 0; colour < 3; ++colour) {
        const cv::Vec2d gradient(across[colour], down[colour]);
        if (gradient.dot(gradient) > best.dot(best)) best = gradient;
      }
      // A vertical gradient goes to the lower of its two directions.
      const int direction = static_cast<int>(std::lround(
                                std::atan2(best[1], best[0]) * 9 / std::numbers::pi + 18 - 1e-9)) %
                            18;
      for (int row = std::max(0, y / cell - 1); row < std::min(sums.rows, y / cell + 2); ++row) {
        for (int column = std::max(0, x / cell - 1); column < std::min(sums.cols, x / cell + 2);
             ++column) {
          const auto share = [&](int pixel, int index) {
            return std::max(0.0, 1 - std::abs((pixel + 0.5) / cell - 0.5 - index));
          };
          sums(row, column)[direction] += cv::norm(best) * share(x, column) * share(y, row);
        }
      }
    }
  }
  return sums;
}

// With the authors' padding.
Features features_by_definition(const cv::Mat3d& rgb, int cell, Size padding) {
  const Features sums = histograms_by_definition(rgb, cell);
  Cell outside;
  outside[31] = 1;
  Features features = filled(sums.size() + cv::Size(padding.width, padding.height) * 2, outside);
  for (int y = 1; y < sums.rows - 1; ++y) {
    for (int x = 1; x < sums.cols - 1; ++x) {
      Cell& feature = features(y + padding.height, x + padding.width) = Cell();
      for (int block = 0; block < 4; ++block) {
        double energy = 1e-4;
        for (const Cell& member : sums({x - block / 2, y - block % 2, 2, 2})) {
          for (int bin = 0; bin < 9; ++bin) energy += std::pow(member[bin] + member[bin + 9], 2);
        }
        const auto clip = [&](double value) { return std::min(value / std::sqrt(energy), 0.2); };
        for (int bin = 0; bin < 18; ++bin) {
          feature[bin] += clip(sums(y, x)[bin]) / 2;
          feature[27 + block] += 0.2357 * clip(sums(y, x)[bin]);
          if (bin < 9) feature[18 + bin] += clip(sums(y, x)[bin] + sums(y, x)[bin + 9]) / 2;
        }
      }
    }
  }
  return features;
}

// Minus infinity where the filter leaves the padded level.
double response(const dpm::Filter& filter, bool mirrored, const Features& level, cv::Point at) {
  const cv::Rect area(at.x, at.y, filter.size.width, filter.size.height);
  if ((area & cv::Rect({}, level.size())) != area) return -HUGE_VAL;
  double sum = 0;
  for (int i = 0; i < area.area(); ++i) {
    const int x = i % area.width;
    const Cell& cell = level(at.y + i / area.width, at.x + x);
    for (int feature = 0; feature < dpm::kFeatures; ++feature)
      sum += cell[feature] * filter.at(mirrored ? area.width - 1 - x : x, i / area.width,
                                       mirrored ? dpm::kMirrored[feature] : feature);
  }
  return sum;
}

// A mirrored pair of components, with a root of several tiles and a part smaller than one.
dpm::Model random_model() {
  std::mt19937 random(1);
  const auto filter = [&](Size size) {
    std::vector<float> weights(size.area() * dpm::kFeatures);
    for (float& weight : weights) weight = std::normal_distribution<float>(0, 0.05F)(random);
    return dpm::Filter{size, weights};
  };
  dpm::Model model{.roots = {filter({7, 8})},
                   .parts = {filter({6, 6}), filter({5, 4})},
                   .levels_per_octave = 1,
                   .padding = {7, 8}};
  for (const bool mirrored : {false, true}) {
    dpm::Component component{.root = {0, mirrored}, .bias_by_octave = {mirrored ? 0.1F : 0.2F}};
    for (int i = 0; i < 2; ++i) {
      dpm::Part part{{static_cast<size_t>(i), mirrored}, mirrored ? 8 - 7 * i : 7 * i, 3 + 5 * i};
      for (int step = -4; step <= 4; ++step) {
        part.cost_x[step + 4] = static_cast<float>(0.02 * step * step + 0.01 * step);
        part.cost_y[step + 4] = static_cast<float>(0.01 * step * step - 0.005 * step);
      }
      component.parts.push_back(part);
    }
    model.components.push_back(component);
  }
  return model;
}

struct Scored {
  double score = -HUGE_VAL;
  std::vector<cv::Point> parts;  // In pixels.
};

Scored score_by_definition(const dpm::Model& model, const Features& roots, const Features& parts,
                           cv::Point root) {
  const cv::Point padding(model.padding.width, model.padding.height);
  Scored best;
  for (const dpm::Component& component : model.components) {
    Scored scored{component.bias_by_octave[0] +
                  response(model.roots[0], component.root.mirrored, roots, root)};
    for (const dpm::Part& part : component.parts) {
      const cv::Point rest = 2 * root + cv::Point(part.anchor_x, part.anchor_y) - padding;
      double highest = -HUGE_VAL;
      cv::Point& placed = scored.parts.emplace_back();
      for (int move = 0; move < 81; ++move) {
        const cv::Point at = rest + cv::Point(move % 9 - 4, move / 9 - 4);
        const double score = response(model.parts[part.use.filter], part.use.mirrored, parts, at) -
                             part.cost_x[move % 9] - part.cost_y[move / 9];
        if (score > highest) placed = 4 * (at - padding);
        highest = std::max(highest, score);
      }
      const cv::Rect resting_places(0, 0, parts.cols - 5 + 1, parts.rows - 4 + 1);
      if (!resting_places.contains(rest)) highest = -HUGE_VAL;
      scored.score += highest;
    }
    if (scored.score > best.score) best = scored;
  }
  return best;
}

TEST(Dpm, ScoresAndPlacesAsTheDefinitionDoes) {
  const dpm::Model model = random_model();
  // One side rounds up to whole cells, and the other down.
  const cv::Mat3b rgb = frame_100()({250, 190, 229, 75}).clone();
  const Features roots = features_by_definition(rgb, 8, model.padding);
  const Features parts = features_by_definition(rgb, 4, model.padding);
  std::map<std::pair<int, int>, Scored> expected;
  for_each_target([&] {
    std::vector<dpm::Match> matches;
    dpm::Pyramid(model, {rgb.cols, rgb.rows})
        .match(to_image(rgb), -100, 1,
               [&](const dpm::Match& match) { return matches.emplace_back(match).root; });
    ASSERT_GT(matches.size(), 400);
    for (const dpm::Match& match : matches) {
      const cv::Point root(static_cast<int>(match.root.x / 8) + 7,
                           static_cast<int>(match.root.y / 8) + 8);
      const auto [scored, is_new] = expected.try_emplace({root.x, root.y});
      if (is_new) scored->second = score_by_definition(model, roots, parts, root);
      ASSERT_NEAR(match.root.score, scored->second.score, 1e-3) << root;
      for (size_t i = 0; i < match.parts.size(); ++i)
        ASSERT_EQ(cv::Point2f(match.parts[i].x, match.parts[i].y),
                  cv::Point2f(scored->second.parts[i]))
            << root;
    }
  });
}

TEST(Dpm, MovesEachEdgeByItsWeights) {
  const dpm::Model model{
      .components = {
          {.edge_weights = {
               {{0, 0, 1, 0, 0}, {0, 0, 0, 1, 0}, {0, 0, 0, 0, 0.5}, {0, 1, 0, 0, 0}}}}}};
  // Clipped, the root is 21x41 about (20.5, 20.5). The part is 3 right of that and 4 below.
  const dpm::Match match{0, {10, -10, 21, 51, 7}, {{21.5, 22.5, 4, 4}}};
  EXPECT_EQ(dpm::refine(model, match, {100, 100}), (Box{13, 4, 28, 32, 7}));
  EXPECT_EQ(dpm::refine(model, match, {35, 100}).right(), 35);
}

class PublishedDpm : public testing::TestWithParam<const char*> {};

TEST_P(PublishedDpm, AgreesWithOpenCvWhenSetUpAsItIs) {
  SKIP_WITHOUT_MODEL(GetParam());
  if (!fs::exists(opencv_dpm_model(GetParam())))
    GTEST_SKIP() << "there is no XML model for cv::dpm";
  dpm::Model model = dpm::read_model(published_path(find_detector(GetParam())));
  model.levels_per_octave = static_cast<int>(
      cv::FileStorage(opencv_dpm_model(GetParam()), cv::FileStorage::READ)["Interval"]);
  model.extra_octave = false;

  // Enlarged, so that the INRIA model finds people without its extra octave.
  cv::Mat3b rgb;
  cv::resize(frame_100()({320, 110, 320, 200}), rgb, {}, 1.5, 1.5);
  cv::Mat bgr;
  cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
  std::vector<cv::dpm::DPMDetector::ObjectDetection> theirs;
  opencv_dpm(GetParam())->detect(bgr, theirs);
  ASSERT_GE(theirs.size(), 5);

  const Boxes ours = suppress_overlaps(dpm::Pyramid(model, {rgb.cols, rgb.rows}, interpolation)
                                           .match(to_image(rgb), -1, 2, &dpm::Match::root),
                                       0.5, OverlapOf::kWeaker);
  double largest = 0;
  // Further down, its cascade prunes windows and moves that ours keeps.
  for (size_t i = 0; i < 5; ++i) {
    const cv::Rect2f box = theirs[i].rect;
    EXPECT_GT(intersection_over_union(ours.at(i), {box.x, box.y, box.width, box.height}), 0.93)
        << i;
    largest = std::max<double>(largest, std::abs(ours[i].score - theirs[i].score));
  }
  RecordProperty("largest_difference", fmt::format("{}", largest));
  EXPECT_LT(largest, 0.01);
}

INSTANTIATE_TEST_SUITE_P(Dpm, PublishedDpm, testing::Values("latsvm", "latsvm-inria"));

TEST(Dpm, HasTheModelHeightsOfThePaper) {
  SKIP_WITHOUT_MODEL("latsvm");
  SKIP_WITHOUT_MODEL("latsvm-inria");
  EXPECT_EQ(make_named("latsvm")->smallest_height(), 80);
  EXPECT_EQ(make_named("latsvm-inria")->smallest_height(), 96 / 2);
  EXPECT_EQ(make_named("latsvm-inria", {.min_height = 64})->smallest_height(), 64);
}

}  // namespace
}  // namespace dsv::test
