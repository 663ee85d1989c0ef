#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "dsv/track/tld/cascade.h"
#include "dsv/track/tld/median_flow.h"
#include "support/tracking.h"

namespace dsv::test {
namespace {

using namespace tld;

// A scene of one grey picture.
class Still : public Scene {
 public:
  explicit Still(const cv::Mat1b& grey) : grey_(grey) {
    Frame whole{.size = {grey.cols, grey.rows}, .model = ColourModel::kGray};
    whole.planes[0] = {grey.data, static_cast<ptrdiff_t>(grey.step)};
    show(whole);
  }

  template <class View>
  const View& get() {
    return *view<View>(frame().size);
  }

 private:
  cv::Mat1b grey_;
};

cv::Mat1b as_mat(const GreyImage& image) {
  return {image.size().height, image.size().width, image.row(0),
          static_cast<size_t>(image.pitch())};
}

TEST(Tld, GreyImagesAreOpenCvs) {
  for_each_target([] {
    for (const Size size : {Size{1, 1}, Size{7, 3}, Size{64, 9}, Size{131, 47}}) {
      Picture picture = Picture::random("RGB", size);
      Scene scene;
      scene.show(picture.view());
      const cv::Mat1b grey = as_mat(scene.view<GreyView>(size)->image);
      cv::Mat expected;
      cv::cvtColor(cv::Mat3b(picture.rgb()), expected, cv::COLOR_RGB2GRAY);
      EXPECT_LE(cv::norm(grey, expected, cv::NORM_INF), 1);
      cv::GaussianBlur(grey, expected, {13, 13}, 2, 2, cv::BORDER_REPLICATE);
      EXPECT_LE(cv::norm(as_mat(scene.view<BlurredView>(size)->image), expected, cv::NORM_INF), 1);
      cv::pyrDown(grey, expected, {}, cv::BORDER_REPLICATE);
      EXPECT_LE(cv::norm(as_mat(scene.view<PyramidView>(size)->level(1)), expected, cv::NORM_INF),
                1);
    }
  });
}

TEST(Tld, FlowMeasuresAKnownMotion) {
  const cv::Mat1b first = texture({200, 160}, 2, 3) / 2 + texture({200, 160}, 8, 4) / 2;
  cv::Mat1b second;
  cv::warpAffine(first, second, cv::Matx23d(1.05, 0, 8.25, 0, 1.05, -11.5), first.size());
  for_each_target([&] {
    Still from(first);
    Still to(second);
    const auto point = follow_point(from.get<PyramidView>(), to.get<PyramidView>(), {100, 80});
    ASSERT_TRUE(point);
    EXPECT_NEAR(point->x, 113.25, 0.2);
    EXPECT_NEAR(point->y, 72.5, 0.2);
    const auto box = median_flow(from.get<PyramidView>(), to.get<PyramidView>(), {70, 50, 60, 60});
    ASSERT_TRUE(box);
    EXPECT_GT(intersection_over_union(*box, {81.75, 41, 63, 63}), 0.98);

    cv::Mat1f expected;
    cv::matchTemplate(first({30, 40, 10, 10}), first({32, 41, 10, 10}), expected,
                      cv::TM_CCOEFF_NORMED);
    const GreyImage& image = from.get<GreyView>().image;
    EXPECT_NEAR(correlation(image, {34.5, 44.5}, image, {36.5, 45.5}), expected(0), 1e-3);

    Still flat(cv::Mat1b(first.size(), 9));
    EXPECT_FALSE(median_flow(from.get<PyramidView>(), flat.get<PyramidView>(), {70, 50, 60, 60}));
  });
}

TEST(Tld, WindowsRunFrom24PixelsOrTheTargetsOwnSide) {
  const auto smallest = [](const Box& box) {
    return Windows({320, 240}, box).scales().front().size;
  };
  EXPECT_EQ(smallest({0, 0, 50, 100}), (Size{24, 48}));
  EXPECT_EQ(smallest({0, 0, 17, 50}), (Size{17, 50}));
  EXPECT_EQ(Windows({50, 100}, {0, 0, 50, 100}).scales().back().lefts, std::vector{0});
}

TEST(Tld, TheFastScanFindsWhatAPlainOneDoes) {
  const cv::Mat1b grey = texture({157, 90}, 2, 6);
  const Box target{40, 20, 25, 30};
  for_each_target([&] {
    Still scene(grey);
    const GreyImage& blurred = scene.get<BlurredView>().image;
    const Windows windows(blurred.size(), target);
    Random random(1);
    Ferns ferns(windows, blurred.size(), random);
    std::vector<Window> all;
    std::vector<Ferns::Example> examples;
    size_t near = 0;
    for (int scale = 0; scale < std::ssize(windows.scales()); ++scale) {
      for (const int y : windows.scales()[scale].tops) {
        for (const int x : windows.scales()[scale].lefts) {
          all.push_back({scale, x, y});
          examples.push_back({ferns.leaves(blurred, all.back()), random.below(4) == 0});
          near += intersection_over_union(windows.box(all.back()), target) > 0.6 ? 1 : 0;
        }
      }
    }
    EXPECT_EQ(windows.nearest(target, 0.6, all.size()).size(), near);
    ferns.learn(examples, Ferns::kHalfOfVotes);

    std::vector<std::array<int, 4>> expected;
    for (const Window& window : all) {
      const int votes =
          ferns.votes(ferns.leaves_by(window, [&](int x, int y) { return blurred.row(y)[x]; }));
      if (votes > Ferns::kHalfOfVotes)
        expected.push_back({window.scale, window.x, window.y, votes});
    }
    std::vector<std::array<int, 4>> found;
    ferns.scan(blurred, windows, [&](const Ferns::Response& one) {
      found.push_back({one.window.scale, one.window.x, one.window.y, one.votes});
    });
    EXPECT_GT(expected.size(), 20);
    EXPECT_EQ(found, expected);

    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(grey({120, 57, 37, 33}), mean, deviation);
    EXPECT_NEAR(scene.get<ColumnSumsView>().variance({0, 120, 57}, {37, 33}),
                deviation[0] * deviation[0], 1e-6);
  });
}

TEST(Tld, ConfidenceComesFromCorrelationsOfAreaMeans) {
  const cv::Mat1b grey = texture({120, 90}, 3, 7);
  const std::array<cv::Rect, 3> places{{{5, 5, 45, 60}, {70, 30, 50, 60}, {7, 6, 40, 55}}};
  const auto distance = [&](const cv::Rect& a, const cv::Rect& b) {
    cv::Mat first;
    cv::Mat second;
    cv::Mat1f correlation;
    cv::resize(cv::Mat1f(grey(a)), first, {15, 15}, 0, 0, cv::INTER_AREA);
    cv::resize(cv::Mat1f(grey(b)), second, {15, 15}, 0, 0, cv::INTER_AREA);
    cv::matchTemplate(first, second, correlation, cv::TM_CCOEFF_NORMED);
    return (1 - correlation(0)) / 2;
  };
  const double to_negative = distance(places[2], places[1]);
  for_each_target([&] {
    Still scene(grey);
    const auto patch = [&](int i) { return Patch(scene.get<IntegralView>(), box_of(places[i])); };
    Random random(1);
    PatchModel model;
    model.learn_positive(patch(0), 0.65, random);
    model.learn_negative(patch(1), random);
    EXPECT_NEAR(model.judge(patch(2)).confidence,
                to_negative / (to_negative + distance(places[2], places[0])), 0.01);
  });
}

TEST(Tld, PatchListsStopGrowingAndKeepTheFirstLook) {
  Still scene(texture({300, 300}, 1, 8));
  const auto patch = [&](int x, int y) {
    return Patch(scene.get<IntegralView>(), box_of({x, y, 15, 15}));
  };
  Random random(1);
  PatchModel model;
  for (int i = 0; i < 2500; ++i) {
    model.learn_positive(patch(i % 50 * 5, i / 50 * 2), 0.65, random);
    model.learn_negative(patch(i % 50 * 5, 150 + i / 50 * 2), random);
  }
  EXPECT_EQ(model.size(), 2 * PatchModel::kMostPatches);
  EXPECT_GT(model.judge(patch(0, 0)).conservative, 0.99);
}

}  // namespace
}  // namespace dsv::test
