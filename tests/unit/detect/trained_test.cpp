#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "dsv/detect/detector.h"
#include "unit/detect/trained_support.h"

namespace dsv::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;

constexpr std::array<trained::FilterShape, 2> kToyFilters{{{2, 300}, {1}}};
constexpr trained::Schema kToy{"toy", kToyFilters};

TEST(ModelFile, KeepsFormat1) {
  const std::string bytes =
      "dsv-model 1 toy\n"
      "\x00\x00\x00\x3f\x00\x00\x00\xc0\x02\x01\xff\xff"
      "\x00\x00\x80\x3f\x00\x00\x00\x00\x07\x00"
      "29753845e15afca3b69a4cdee4015c38e1679ab8c27fd7759d3ddc6ccf0f89e6"s;
  const std::vector<trained::Filter> filters{{{258, -1}, 0.5F, -2}, {{7}, 1, 0}};
  EXPECT_EQ(trained::encode(kToy, filters), bytes);
  EXPECT_EQ(trained::load(kToy, Scratch().write("toy.model", bytes), ""), filters);
}

TEST(ModelFile, RefusesValuesThatWouldOverflow) {
  for (const trained::Filter& bad :
       {trained::Filter{{301, 0}}, {{1, 1}, NAN}, {{1, 1}, 1, INFINITY}}) {
    const std::string bytes = trained::encode(kToy, std::array{bad, trained::Filter{{1}}});
    EXPECT_THAT(failure_of([&] { trained::load(kToy, "", bytes); }), HasSubstr("out of range"));
  }
}

class TrainedDetector : public testing::TestWithParam<std::string> {
 protected:
  static std::unique_ptr<Detector> make(const DetectorSettings& settings) {
    return find_detector(GetParam()).make(settings);
  }
  static std::string model_bytes(bool own) {
    return std::string((GetParam() == "c4") == own ? trained::kBuiltInC4 : trained::kBuiltInHoglbp);
  }
};

INSTANTIATE_TEST_SUITE_P(, TrainedDetector, testing::Values("hoglbp", "c4"),
                         [](const auto& test) { return test.param; });

TEST_P(TrainedDetector, RanksThePeopleOfAStreetFirst) {
  const auto detector = make({.min_height = 64});
  Boxes found = detector->detect(to_image(street()));
  for (const Box& box : found) {
    EXPECT_GE(box.height, detector->smallest_height() - 0.01);
    EXPECT_NEAR(box.width / box.height, 0.41, 0.005);
  }
  found.resize(5);
  // Where OpenCV's DPM puts two people on this frame.
  for (const Box& person : {Box{344, 192, 32, 88}, Box{592, 152, 32, 88}}) {
    EXPECT_TRUE(std::ranges::any_of(
        found, [&](const Box& box) { return intersection_over_union(box, person) > 0.5; }));
  }
}

TEST_P(TrainedDetector, GivesTheSameBoxesOnAnyThreadsAndAfterOtherFrames) {
  const RgbImage image = to_image(street());
  const Boxes alone = make({.min_height = 80})->detect(image);
  EXPECT_FALSE(alone.empty());
  for (const int threads : {2, 7}) {
    const auto detector = make({.min_height = 80, .threads = threads});
    detector->detect(to_image(Picture::random("RGB", {801, 603}).rgb()));
    EXPECT_EQ(detector->detect(image), alone);
  }
}

TEST_P(TrainedDetector, FindsNobodyInFlatOrNoisyFrames) {
  const auto detector = make({.threshold = 0});
  EXPECT_EQ(detector->detect(to_image(cv::Mat3b(300, 400, {255, 255, 255}))), Boxes{});
  EXPECT_EQ(detector->detect(to_image(Picture::random("RGB", {400, 300}).rgb())), Boxes{});
}

TEST_P(TrainedDetector, TakesFramesOfAnySize) {
  std::vector<Size> sizes{{3840, 2160}, {3840, 129}, {65, 2160}};
  for (const int width : {2, 40, 41, 52, 63, 64, 65, 127, 128, 129, 297}) {
    for (const int height : {2, 112, 113, 127, 128, 135, 142}) sizes.push_back({width, height});
  }
  for (const Size size : sizes) {
    cv::Mat3b rgb;
    cv::resize(street(), rgb, {size.width, size.height});
    for (const Box& box : make({.threads = 2})->detect(to_image(rgb))) {
      EXPECT_TRUE(box.y >= 0 && box.bottom() <= size.height && box.x + box.width / 2 < size.width)
          << size.text();
    }
  }
}

TEST_P(TrainedDetector, NamesAModelThatItCannotUse) {
  const std::string good = model_bytes(true);
  std::string flipped = good;
  flipped[1000] ^= 1;
  const std::pair<std::string, std::string> cases[] = {
      {"", "is not a model"},
      {"\x89PNG\r\n", "is not a model"},
      {good.substr(0, 12), "is not a model"},
      {good.substr(0, good.size() / 2), "is truncated"},
      {good.substr(0, good.size() - 1), "is truncated"},
      {good + "\n", "is damaged"},
      {flipped, "is damaged"},
      {"dsv-model 2" + good.substr(11), "format 2"},
      {model_bytes(false), "not for " + GetParam()},
      {std::string(2 << 20, 'x'), "larger than the limit"}};
  const Scratch scratch;
  EXPECT_NO_THROW(make({.model = scratch.write("mine.model", good)}));
  for (const auto& [bytes, cause] : cases) {
    const std::string path = scratch.write("mine.model", bytes);
    EXPECT_THAT(failure_of([&] { make({.model = path}); }),
                AllOf(HasSubstr(path), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace dsv::test
