// The graphs and what they find are described in tests/cli/graphs/export.py.

#include <gmock/gmock.h>

#include "dsv/support/module.h"
#include "support/detectors.h"

namespace dsv::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr Box kTarget{80, 32, 48, 64, 0.9F};
// The graphs' fixed box in our 256x128 frame, by the letterbox.
constexpr Box kCentred{32, 32, 32, 64, 0.3F};
constexpr Box kInCorner{32, 96, 32, 64, 0.3F};
constexpr Box kStretched{32, 48, 32, 32, 0.3F};

std::string graph(const std::string& name) {
  return fmt::format("{}/{}.onnx", g_getenv("DSV_GRAPHS"), name);
}

RgbImage scene() {
  cv::Mat3b rgb(128, 256, cv::Vec3b(10, 120, 30));
  rgb({80, 32, 48, 64}) = cv::Vec3b(200, 40, 90);
  return to_image(rgb);
}

void expect_boxes(const Boxes& found, const Boxes& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); ++i) {
    EXPECT_GT(intersection_over_union(found[i], expected[i]), 0.99) << i;
    EXPECT_NEAR(found[i].score, expected[i].score, 0.001);
  }
}

class Runtime : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!Module::find(GetParam())) GTEST_SKIP() << "this build has no " << GetParam();
  }

  std::unique_ptr<Detector> open(const std::string& model, NetworkSettings own = {}) const {
    own.runtime = GetParam();
    return make_named("onnx", {.model = model, .network = own});
  }
  Boxes run(const std::string& name, const NetworkSettings& own = {}) const {
    return open(graph(name), own)->detect(scene());
  }
  std::string refusal(const std::string& name, const NetworkSettings& own = {}) const {
    return failure_of([&] { run(name, own); });
  }
};

INSTANTIATE_TEST_SUITE_P(Networks, Runtime, testing::Values("opencv", "onnxruntime"),
                         [](const auto& each) { return each.param; });

TEST_P(Runtime, RefusesValuesInAnotherUnit) {
  EXPECT_THAT(refusal("yolov8", {.deviation = "0.229,0.224,0.225"}), HasSubstr("by 255"));
  EXPECT_THAT(failure_of([] { make_named("onnx", {.threshold = 50, .model = graph("yolov8")}); }),
              HasSubstr("from 0 to 1"));
}

TEST_P(Runtime, SaysIfItWasOnlySureOfOtherClasses) {
  for (const int person_class : {-1, 40}) {
    const auto detector = open(graph("end-to-end"), {.person_class = person_class});
    detector->detect(scene());
    EXPECT_EQ(detector->closing_warning().empty(), person_class < 0);
  }
}

TEST_P(Runtime, TellsEachLayoutAndFeedsItAsItWasTrained) {
  for (const auto& [name, fixed] : std::map<std::string, Box>{{"yolov5", kCentred},
                                                              {"yolov8", kCentred},
                                                              {"end-to-end", kCentred},
                                                              {"yolox", kInCorner},
                                                              {"boxes", kStretched},
                                                              {"detr", kStretched},
                                                              {"detr-own-classes", kStretched},
                                                              {"deformable-detr", kStretched},
                                                              {"rt-detr", kStretched}}) {
    SCOPED_TRACE(name);
    expect_boxes(run(name), {kTarget, fixed});
  }
}

TEST_P(Runtime, RefusesToGuessAndPrintsTheShapes) {
  EXPECT_THAT(refusal("yolox-decoded"),
              AllOf(HasSubstr("yolox-decoded.onnx"), HasSubstr("output0 [1, 84, 7]"),
                    HasSubstr("layout=")));
  expect_boxes(run("yolox-decoded", {.layout = "yolox"}), {kTarget, kInCorner});
  EXPECT_THAT(refusal("detr", {.layout = "yolov8"}), HasSubstr("logits [1, 5, 92]"));
  EXPECT_THAT(refusal("yolov8", {.layout = "detr"}), HasSubstr("output0 [1, 6, 84]"));
  EXPECT_THAT(refusal("rt-detr", {.layout = "boxes", .mean = "0,0"}), HasSubstr("mean=0,0"));
  EXPECT_THAT(refusal("rt-detr", {.layout = "boxes"}), HasSubstr("set box-format"));
  EXPECT_THAT(refusal("yolov8", {.deviation = "0"}), HasSubstr("std"));
  EXPECT_THAT(refusal("yolov8", {.input_size = "96x96"}), HasSubstr("[1, 3, 64, 64]"));
  EXPECT_THAT(refusal("yolov8", {.person_class = 2}), HasSubstr("its 2 classes"));
  EXPECT_THAT(refusal("yolov8", {.provider = "abacus"}), HasSubstr("cpu"));
}

TEST_P(Runtime, PropertiesOverrideTheLayouts) {
  expect_boxes(run("yolov8", {.letterbox = "none"}), {kTarget, kStretched});
  expect_boxes(run("yolov8", {.channels = "bgr"}), {kCentred});
  expect_boxes(run("yolov8", {.mean = "0,9,0"}), {kCentred});
  expect_boxes(run("yolov8", {.person_class = 1}), {{160, 16, 80, 40, 0.95F}});
  expect_boxes(run("end-to-end", {.box_format = "yxyx"}), {{96, 16, 64, 48, 0.9F}});
  EXPECT_EQ(run("yolov8", {.max_overlap = 1}).size(), 3);
  expect_boxes(
      run("yolox-decoded",
          {.layout = "yolov5", .letterbox = "corner", .channels = "bgr", .deviation = "1"}),
      {kTarget, kInCorner});
}

TEST_P(Runtime, NamesAFileThatIsCutShortOrForeign) {
  const Scratch scratch;
  const std::string whole = read_file(graph("yolov8"), 1);
  for (const std::string& content :
       {std::string(), std::string("<html>"), whole.substr(0, 40),
        whole.substr(0, whole.size() / 2), whole.substr(0, whole.size() - 1)}) {
    const std::string path = scratch.write("bad.onnx", content);
    EXPECT_THAT(failure_of([&] { open(path); }), AllOf(HasSubstr(path), HasSubstr("cut short")));
  }
}

TEST(Networks, OnnxRuntimeTakesOtherInputsAndExternalWeights) {
  if (!Module::find("onnxruntime")) GTEST_SKIP() << "this build has no onnxruntime";
  expect_boxes(make_named("onnx", {.model = graph("bytes-nhwc")})->detect(scene()),
               {kTarget, kCentred});
  expect_boxes(make_named("onnx", {.model = graph("sized")})->detect(scene()),
               {kTarget, kStretched});
  // This one's metadata calls class 1 the person.
  const auto detector = make_named("onnx", {.model = graph("external")});
  expect_boxes(detector->detect(scene()), {{160, 16, 80, 40, 0.95F}});
  DetectorInputs inputs;
  detector->add_inputs(inputs);
  EXPECT_THAT(inputs.models, testing::ElementsAre(graph("external") + ".data"));
}

TEST(Networks, ThresholdAndMinHeightDropBoxes) {
  for (DetectorSettings settings : {DetectorSettings{.threshold = 0.5F}, {.min_height = 40}}) {
    settings.model = graph("detr");
    expect_boxes(make_named("onnx", settings)->detect(scene()), {kTarget});
  }
}

TEST(Networks, RegionsHoldTheProbabilityItself) {
  const Picture picture = Picture::from_rgb("BGRx", to_mat(scene()));
  const Harness harness(fmt::format("dsvdetect detector=onnx model=\"{}\"", graph("yolov8")),
                        picture.caps());
  harness.push(picture.buffer());
  const BufferRef frame = harness.pull();
  ASSERT_TRUE(frame) << harness.error();
  double confidence = 0;
  gst_structure_get_double(
      gst_video_region_of_interest_meta_get_param(
          gst_buffer_get_video_region_of_interest_meta(frame.get()), "detection"),
      "confidence", &confidence);
  EXPECT_NEAR(confidence, 0.9, 0.001);
}

TEST(Networks, PublishedOnesFindPeopleInFramesOfAnySize) {
  const RgbImage frame = to_image(footage(1).front());
  const int opencv_threads = cv::getNumThreads();
  for (const char* name : {"yolox-nano", "yolo-fastest"}) {
    SKIP_WITHOUT_MODEL(name);
    SCOPED_TRACE(name);
    const auto detector = make_named(name, {});
    const Boxes people = detector->detect(frame);
    EXPECT_TRUE(std::ranges::any_of(people, [](const Box& box) {
      return box.score > 0.5 && intersection_over_union(box, {499, 158, 31, 75}) > 0.6;
    }));
    EXPECT_LT(people.back().score, 0.05);
    for (const Size size : {Size{2, 2}, {3, 700}, {1001, 2}, {33, 47}, {1280, 720}}) {
      const Boxes found = detector->detect(to_image(cv::Mat3b::zeros(size.height, size.width)));
      EXPECT_TRUE(found.empty() || found[0].score < 0.5) << size.text();
    }
    EXPECT_EQ(detector->detect(frame), people);
    EXPECT_EQ(make_named(name, {.threads = 2})->detect(frame), people);
  }
  EXPECT_EQ(cv::getNumThreads(), opencv_threads);
}

TEST(Networks, DarknetNamesAFileThatIsCutShortOrMissing) {
  SKIP_WITHOUT_MODEL("yolo-fastest");
  const DetectorKind& kind = find_detector("yolo-fastest");
  const std::vector<fs::path> files = model_files(kind, published_path(kind));
  const std::string weights = read_file(files[0], 2);
  const std::string config = read_file(files[1], 1);
  const Scratch scratch;
  const std::string model = scratch.write("own.weights", weights);
  const auto refusal = [&] { return failure_of([&] { make_named(kind.name, {.model = model}); }); };
  EXPECT_THAT(refusal(), HasSubstr("own.cfg"));
  scratch.write("own.cfg", config.substr(0, config.size() / 3));
  EXPECT_THAT(refusal(), HasSubstr("own.cfg"));
  scratch.write("own.cfg", config);
  EXPECT_EQ(refusal(), "");
  for (const size_t bytes : {size_t{0}, weights.size() - 4}) {
    scratch.write("own.weights", weights.substr(0, bytes));
    EXPECT_THAT(refusal(), HasSubstr(model));
  }
}

}  // namespace
}  // namespace dsv::test
