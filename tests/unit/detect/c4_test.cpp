#include <numeric>
#include <opencv2/imgproc.hpp>

#include "dsv/detect/c4/kernel_stage.h"
#include "dsv/detect/c4/linear_stage.h"
#include "dsv/detect/c4/merge.h"
#include "unit/detect/trained_support.h"

namespace dsv::test {
namespace {

constexpr float kAnyScore = -1e30F;

cv::Mat1d next_level(const cv::Mat1d& grey) {
  cv::Mat1d level(static_cast<int>(0.8 * grey.rows), static_cast<int>(0.8 * grey.cols));
  for (int y = 0; y < level.rows; ++y) {
    for (int x = 0; x < level.cols; ++x) {
      const double from_y = 1.0 * y * grey.rows / level.rows;
      const double from_x = 1.0 * x * grey.cols / level.cols;
      const int top = static_cast<int>(from_y);
      const int left = static_cast<int>(from_x);
      const auto along = [&](int row) {
        return std::lerp(grey(row, left), grey(row, left + 1), from_x - left);
      };
      level(y, x) = std::lerp(along(top), along(top + 1), from_y - top);
    }
  }
  return level;
}

// Counts the bits that differ from the census of `grey`, where the energies are `tie` or more
// apart.
int wrong_bits(const c4::CensusLevel& level, const cv::Mat1d& grey, double tie) {
  cv::Mat1d dx;
  cv::Mat1d dy;
  cv::Sobel(grey, dx, CV_64F, 1, 0);
  cv::Sobel(grey, dy, CV_64F, 0, 1);
  const cv::Mat1d energy = dx.mul(dx) + dy.mul(dy);
  int wrong = 0;
  for (int y = 2; y < grey.rows - 2; ++y) {
    for (int x = 2; x < grey.cols - 2; ++x) {
      for (int i = 0, bit = 128; i < 9; ++i) {
        if (i == 4) continue;
        const double centre = energy(y, x);
        const double neighbour = energy(y + i / 3 - 1, x + i % 3 - 1);
        const bool clear = std::abs(std::sqrt(centre) - std::sqrt(neighbour)) >= tie;
        if (clear && ((level.row(y)[x] & bit) != 0) != (centre <= neighbour)) ++wrong;
        bit /= 2;
      }
    }
  }
  return wrong;
}

std::vector<int> plain_counts(const c4::CensusLevel& level, int left, int top) {
  std::vector<int> counts(size_t{24} * 256);
  for (int block = 0; block < 24; ++block) {
    for (int y = 1; y < 23; ++y) {
      for (int x = 1; x < 17; ++x) {
        ++counts[block * 256 + level.row(top + block / 3 * 12 + y)[left + block % 3 * 9 + x]];
      }
    }
  }
  return counts;
}

std::vector<c4::CensusLevel> census_of(const cv::Mat3b& rgb, int threads = 1) {
  std::vector<c4::CensusLevel> levels;
  c4::take_census(to_image(rgb), levels, threads);
  return levels;
}

cv::Mat1b defined_codes(const c4::CensusLevel& level) {
  const cv::Mat1b all(level.size.height, level.size.width, level.row(0), level.pitch);
  return all({2, 2, all.cols - 4, all.rows - 4});
}

TEST(C4, TakesTheCensusOfEveryLevelByTheDefinition) {
  for (const Size size : {Size{41, 113}, Size{52, 142}, Size{129, 231}}) {
    for (const cv::Mat3b& rgb : hard_pictures(size)) {
      cv::Mat1b bytes;
      cv::cvtColor(rgb, bytes, cv::COLOR_RGB2GRAY);
      cv::Mat1d grey = bytes;
      const auto levels = census_of(rgb);
      for (const c4::CensusLevel& level : levels) {
        ASSERT_EQ(level.size, (Size{grey.cols, grey.rows}));
        // Past the first level, floats and doubles may break a tie differently.
        EXPECT_EQ(wrong_bits(level, grey, level.size == size ? 0 : 1e-3), 0) << level.size.text();
        grey = next_level(grey);
      }
      EXPECT_TRUE(grey.cols < 41 || grey.rows < 113);
    }
  }
}

TEST(C4, TakesOneCensusOnEveryTargetAndInAnyBands) {
  for (const Size size : {Size{41, 113}, Size{52, 142}, Size{321, 333}}) {
    for (const cv::Mat3b& rgb : hard_pictures(size)) {
      const auto expected = census_of(rgb);
      for_each_target([&] {
        for (const int threads : {1, 3, 40}) {
          const auto levels = census_of(rgb, threads);
          for (size_t i = 0; i < levels.size(); ++i) {
            EXPECT_EQ(cv::norm(defined_codes(levels[i]), defined_codes(expected[i])), 0);
          }
        }
      });
    }
  }
}

// Every window of a level, scored from its plain counts.
template <class Score>
std::vector<c4::Window> plain_scan(const c4::CensusLevel& level, Score score) {
  std::vector<c4::Window> windows;
  for (int left = 2; left + 36 < level.size.width - 2; left += 2) {
    for (int top = 2; top + 108 < level.size.height - 2; top += 2) {
      windows.push_back({left, top, score(plain_counts(level, left, top))});
    }
  }
  return windows;
}

TEST(C4, LinearStageGivesTheDotProductOfEveryWindow) {
  trained::Filter largest = random_filter(c4::kFilters[0], 1);
  std::ranges::fill(largest.weights, c4::kFilters[0].max_weight);
  for (const trained::Filter& filter : {random_filter(c4::kFilters[0], 1), largest}) {
    for (const Size size : {Size{41, 113}, Size{74, 140}, Size{296, 114}, Size{333, 117}}) {
      const auto levels = census_of(hard_pictures(size)[0]);
      const auto expected = plain_scan(levels[0], [&](const std::vector<int>& counts) {
        return filter.score(
            std::inner_product(counts.begin(), counts.end(), filter.weights.begin(), 0));
      });
      for_each_target([&] {
        std::vector<c4::Window> found;
        for (const c4::Strip& strip : c4::strips_of(levels)) {
          if (strip.level > 0) break;
          std::ranges::copy(c4::LinearStage(filter).scan(levels[0], strip, kAnyScore),
                            std::back_inserter(found));
        }
        std::ranges::stable_sort(found, {}, &c4::Window::x);
        EXPECT_EQ(found, expected) << size.text();
      });
    }
  }
}

TEST(C4, KernelStageSumsATableOfCounts) {
  const trained::Filter filter = random_filter(c4::kFilters[1], 1.0F / 1024);
  for (const cv::Mat3b& rgb : hard_pictures({47, 160})) {
    const auto levels = census_of(rgb);
    std::vector<c4::Window> expected = plain_scan(levels[0], [&](const std::vector<int>& counts) {
      int sum = 0;
      for (size_t i = 0; i < filter.weights.size(); ++i) {
        sum += filter.weights[i] *
               std::min<int>(counts[i % counts.size()], c4::kKnots[i / counts.size()]);
      }
      return filter.score(sum);
    });
    // Leaves gaps of several lengths for the counts to slide over.
    std::erase_if(expected, [](const c4::Window& w) { return w.y % 32 < 2 * w.x - 4; });
    std::vector<c4::Window> unscored(expected.rbegin(), expected.rend());
    for (c4::Window& window : unscored) window.score = 0;
    for_each_target([&] {
      EXPECT_EQ(c4::KernelStage(filter).rescore(levels[0], unscored, kAnyScore), expected);
    });
  }
}

TEST(C4, PassesOnOnlyTheBestWindowsWhenAllWouldPass) {
  const c4::LinearStage stage(random_filter(c4::kFilters[0], 1e-7F));
  const auto levels = census_of(hard_pictures({290, 400})[1]);
  const c4::Strip strip = c4::strips_of(levels)[0];
  std::vector<c4::Window> all = stage.scan(levels[0], strip, -0.8F);
  ASSERT_EQ(all.size(), 125 * 144);
  const std::vector<c4::Window> passed = stage.candidates(levels[0], strip);
  ASSERT_EQ(passed.size(), all.size() / 32);
  std::ranges::sort(all, std::greater(), &c4::Window::score);
  EXPECT_EQ(std::ranges::min(passed, {}, &c4::Window::score).score, all[passed.size() - 1].score);
}

TEST(C4, MergesThreeWindowsOrMoreAndPlacesThemByTheBest) {
  const auto at = [](float x, float score) { return Box{x, 0, 36, 108, score}; };
  const Boxes windows{at(0, 3),   at(2, 5),    at(4, 3),    at(16, 1),  at(100, 9),
                      at(102, 9), at(200, 19), at(202, 21), at(204, 21)};
  EXPECT_EQ(c4::merge(windows), (Boxes{at(202, 0), at(2, std::log(0.25F))}));
}

TEST(C4, KeepsAStrongGroupThatAWeakOneCovers) {
  const Box strong{20, 50, 36, 108, 2};
  const Box weak{0, 0, 72, 216, -0.5F};
  const Boxes found = c4::merge({weak, weak, weak, strong, strong, strong});
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].height, 108);
}

}  // namespace
}  // namespace dsv::test
