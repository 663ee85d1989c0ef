#include <bit>
#include <map>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "dsv/detect/hoglbp/occlusion.h"
#include "dsv/detect/hoglbp/windows.h"
#include "dsv/train/images.h"
#include "unit/detect/trained_support.h"

namespace dsv::test {
namespace {

using hoglbp::InView;

constexpr float kAnyScore = -1000;
constexpr int kHogFeatures = 3780;

const hoglbp::Model& built_in() {
  static const hoglbp::Model model(trained::load(hoglbp::kSchema, "", trained::kBuiltInHoglbp));
  return model;
}

int plain_bin(const cv::Mat1b& grey, int x, int y) {
  const auto rise = [&](int dx, int dy) {
    return grey(cv::borderInterpolate(y + dy, grey.rows, cv::BORDER_REFLECT_101),
                cv::borderInterpolate(x + dx, grey.cols, cv::BORDER_REFLECT_101)) -
           grey(y, x);
  };
  constexpr int kAround[8][2] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                 {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
  uint8_t code = 0;
  for (int i = 0; i < 8; ++i) {
    const auto [dx, dy] = kAround[i];
    const double reach = i % 2 == 0 ? 1 : 1 / std::numbers::sqrt2;
    const double value =
        reach * reach * rise(dx, dy) + reach * (1 - reach) * (rise(dx, 0) + rise(0, dy));
    if (value >= 0) code |= 1 << i;
  }
  const int ones = std::popcount(code);
  if (ones % 8 == 0) return 56 + ones / 8;
  for (int start = 0; start < 8; ++start) {
    if (std::rotr(code, start) == (1 << ones) - 1) return 8 * (ones - 1) + start;
  }
  return 58;
}

std::vector<float> plain_descriptor(const cv::Mat3b& rgb, const hog::Window& window) {
  cv::Mat3b bgr;
  cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
  std::vector<float> descriptor;
  cv::HOGDescriptor().compute(bgr, descriptor, {8, 8}, {0, 0}, {{window.x, window.y}});
  cv::Mat1b grey;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  for (int cell = 0; cell < 32; ++cell) {
    std::array<float, 59> counts{};
    for (int i = 0; i < 256; ++i) {
      ++counts[plain_bin(grey, window.x + cell / 8 * 16 + i % 16,
                         window.y + cell % 8 * 16 + i / 16)];
    }
    for (const float count : counts) descriptor.push_back(std::sqrt(count / 256));
  }
  return descriptor;
}

TEST(HogLbp, DescribesWindowsByTheDefinitionOnEveryTarget) {
  for (const auto& [source, level] : {std::pair{Size{64, 128}, Size{64, 128}},
                                      {{71, 135}, {71, 135}},
                                      {{300, 170}, {265, 152}}}) {
    const Size grid = hog::window_grid(level);
    const std::vector<hog::Window> windows{{0, 0},
                                           {grid.width / 2 * 8, grid.height / 3 * 8},
                                           {grid.width * 8 - 8, grid.height * 8 - 8}};
    for (const cv::Mat3b& rgb : hard_pictures(source)) {
      cv::Mat3b resized;
      cv::resize(rgb, resized, {level.width, level.height}, 0, 0, cv::INTER_LINEAR_EXACT);
      std::vector<cv::Mat1f> expected;
      expected.reserve(windows.size());
      for (const hog::Window& window : windows)
        expected.emplace_back(plain_descriptor(resized, window), true);
      for_each_target([&, size = level] {
        auto found = hoglbp::describe(to_image(rgb), size, windows);
        for (size_t i = 0; i < windows.size(); ++i) {
          const cv::Mat1f error = cv::Mat1f(5668, 1, found[i].data()) - expected[i];
          EXPECT_LT(cv::norm(error.rowRange(0, kHogFeatures), cv::NORM_INF), 0.01) << size.text();
          EXPECT_LT(cv::norm(error.rowRange(kHogFeatures, 5668), cv::NORM_INF), 1e-6)
              << size.text();
        }
      });
    }
  }
}

float plain_score(const hoglbp::Svm& svm, const hoglbp::Descriptor& descriptor) {
  return static_cast<float>(std::inner_product(descriptor.begin(), descriptor.end(),
                                               svm.weights.begin(), double{svm.bias}));
}

hoglbp::BlockMap plain_block_scores(const hoglbp::Descriptor& descriptor) {
  hoglbp::BlockMap scores = built_in().block_biases;
  for (int i = 0; i < kHogFeatures; ++i) {
    scores[i / 36 % 15][i / 36 / 15] += descriptor[i] * built_in().whole.weights[i];
  }
  return scores;
}

TEST(HogLbp, ScoresWindowsFromTheirDescriptorsOnEveryTarget) {
  const hoglbp::Model& model = built_in();
  const RgbImage image = to_image(street()({240, 130, 420, 170}).clone());
  const Size level{601, 217};
  for_each_target([&] {
    const auto wholes = hoglbp::score_windows(image, level, model.whole, kAnyScore);
    const auto found = hoglbp::score_windows(image, level, model, kAnyScore);
    ASSERT_EQ(found.size(), 68 * 12);
    const auto descriptors = hoglbp::describe(image, level, found);
    std::map<InView, int> seen;
    for (size_t i = 0; i < found.size(); ++i) {
      float score = plain_score(model.whole, descriptors[i]);
      EXPECT_NEAR(wholes[i].score, score, 1e-4);
      const InView part = score >= -2 && score <= 1
                              ? hoglbp::part_in_view(plain_block_scores(descriptors[i]))
                              : InView::kUndivided;
      ++seen[part];
      if (part != InView::kUndivided) {
        const float alone =
            plain_score(part == InView::kUpper ? model.upper : model.lower, descriptors[i]);
        score = alone >= 1.5 ? alone : 0.7F * score + 0.3F * alone;
      }
      EXPECT_NEAR(found[i].score, score, 1e-4) << i;
    }
    EXPECT_EQ(seen.size(), 3);
    // Skipping hopeless windows loses none.
    EXPECT_EQ(hoglbp::score_windows(image, level, model, -1).size(),
              std::ranges::count_if(found, [](const hog::Window& w) { return w.score >= -1; }));
  });
}

// Positive in these rows of blocks, and negative in the others.
hoglbp::BlockMap showing_rows(int first, int end) {
  hoglbp::BlockMap scores{};
  for (int y = 0; y < 15; ++y)
    std::fill_n(scores[y].begin(), 7, y >= first && y < end ? 0.1F : -0.1F);
  return scores;
}

TEST(HogLbp, FindsWhichHalfIsHidden) {
  EXPECT_EQ(hoglbp::part_in_view(showing_rows(0, 8)), InView::kUpper);
  EXPECT_EQ(hoglbp::part_in_view(showing_rows(0, 10)), InView::kUpper);
  EXPECT_EQ(hoglbp::part_in_view(showing_rows(6, 15)), InView::kLower);
  EXPECT_EQ(hoglbp::part_in_view(showing_rows(0, 15)), InView::kUndivided);
  EXPECT_EQ(hoglbp::part_in_view(showing_rows(0, 0)), InView::kUndivided);
  EXPECT_EQ(hoglbp::part_in_view(showing_rows(0, 2)), InView::kUndivided);
  EXPECT_EQ(hoglbp::part_in_view(showing_rows(0, 13)), InView::kUndivided);
  EXPECT_EQ(hoglbp::part_in_view({}), InView::kUndivided);
}

TEST(HogLbp, DoesNotTakeScatteredOrFaintBlocksForAnOccluder) {
  hoglbp::BlockMap scattered = showing_rows(0, 15);
  for (const int i : {58, 68, 71, 81, 93, 103}) scattered[i / 7][i % 7] = -0.1F;
  EXPECT_EQ(hoglbp::part_in_view(scattered), InView::kUndivided);

  hoglbp::BlockMap faint = showing_rows(0, 15);
  for (int i = 56; i < 105; ++i) faint[i / 7][i % 7] = i % 3 == 0 ? 0.1F : -0.001F;
  EXPECT_EQ(hoglbp::part_in_view(faint), InView::kUndivided);
}

// A window's score by the whole body's SVM alone, and after occlusion handling.
std::pair<float, float> both_scores(const cv::Mat3b& window) {
  const auto score = [&](const auto& scorer) {
    return hoglbp::score_windows(to_image(window), hog::kWindow, scorer, kAnyScore)[0].score;
  };
  return {score(built_in().whole), score(built_in())};
}

// With scenery from the street in front of 60 rows.
cv::Mat3b hidden_from(int top, const cv::Mat3b& window, int scenery) {
  cv::Mat3b hidden = window.clone();
  street()({scenery * 37 % 700, scenery * 11 % 60, 64, 60}).copyTo(hidden({0, top, 64, 60}));
  return hidden;
}

TEST(HogLbp, RaisesTheScoreOfLegsWhoseOwnerIsHidden) {
  cv::Mat3b person;
  cv::resize(street()({581, 140, 56, 112}), person, {64, 128});
  float gain = 0;
  for (int scenery = 0; scenery < 20; ++scenery) {
    const auto [whole, handled] = both_scores(hidden_from(0, person, scenery));
    gain += (handled - whole) / 20;
  }
  EXPECT_GT(gain, 0.05);
}

TEST(HogLbp, RecoversPeopleWhoAreHalfHidden) {
  const fs::path folder = fs::path(g_getenv("DSV_DATA")) / "training/inria-people-96x160";
  if (!fs::exists(folder)) GTEST_SKIP() << "the INRIA Person crops are not in ../shared/data";
  const std::vector<fs::path> people = training::list_images({folder}).paths;
  for (const int top : {0, 68}) {
    int found_whole = 0;
    int found_handled = 0;
    for (int i = 0; i < 300; ++i) {
      const cv::Mat3b person = to_mat(training::read_image(people[i]))({16, 16, 64, 128});
      const auto [whole, handled] = both_scores(hidden_from(top, person, i));
      found_whole += whole > -0.5 ? 1 : 0;
      found_handled += handled > -0.5 ? 1 : 0;
    }
    EXPECT_GT(found_handled, 1.1 * found_whole) << top;
  }
}

}  // namespace
}  // namespace dsv::test
