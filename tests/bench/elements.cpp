// Each element against its peer: in turn, on the same frames, on one thread each. The time shown
// is ours. The ratio is of median times.

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include <chrono>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "support/detectors.h"

namespace dsv::test {
namespace {

constexpr int kFrames = 8;

// Prepares, untimed, for a frame, and gives back the work to time.
using Contender = std::function<std::function<void()>(const Picture&)>;

double milliseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Contender element(const std::string& fragment) {
  auto harness = std::make_shared<std::optional<Harness>>();
  return [=](const Picture& picture) {
    if (!*harness) harness->emplace(fragment, picture.caps());
    while ((*harness)->pull()) continue;
    return [harness, frame = picture.buffer().release()] {
      if ((*harness)->push(BufferRef(frame)) != GST_FLOW_OK) throw Error("{}", (*harness)->error());
    };
  };
}

// The frame is freshly copied, as an element's is, and changed in place.
Contender opencv(const std::function<void(cv::Mat&)>& work) {
  return [=](const Picture& picture) {
    Picture copy = picture;
    const Frame view = copy.view();
    return [work, frame = cv::Mat(view.size.height, view.size.width, CV_8UC3, view.planes[0].data,
                                  view.planes[0].stride)
                              .clone()]() mutable { work(frame); };
  };
}

struct Race {
  std::string name;
  std::string format;
  Size size;
  std::string fragment;
  std::function<Contender()> peer;
  double target = 0;  // 0 where none is set.
};

void run(benchmark::State& state, const Race& race) {
  static const std::vector<cv::Mat3b> originals = footage(kFrames);
  std::vector<Picture> frames;
  for (const cv::Mat3b& original : originals) {
    cv::Mat3b resized;
    cv::resize(original, resized, {race.size.width, race.size.height});
    frames.push_back(Picture::from_rgb(race.format, resized));
  }
  const Contender ours = element(race.fragment);
  const Contender peer = race.peer();
  std::vector<double> our_times;
  std::vector<double> peer_times;
  while (state.KeepRunning()) {
    const Picture& frame = frames[our_times.size() % frames.size()];
    peer_times.push_back(milliseconds(peer(frame)));
    our_times.push_back(milliseconds(ours(frame)));
    state.SetIterationTime(our_times.back() / 1000);
  }
  const double ratio = median(peer_times) / median(our_times);
  const std::string verdict =
      race.target == 0
          ? ""
          : fmt::format(", target {}x {}", race.target, ratio >= race.target ? "met" : "MISSED");
  state.SetLabel(fmt::format("median {:.3g} ms, peer {:.3g} ms: {:.3g}x{}", median(our_times),
                             median(peer_times), ratio, verdict));
}

Contender randn_and_add() {
  // Shared, since the closure is copied for each frame and must not allocate it again while timed.
  return opencv([noise = std::make_shared<cv::Mat>()](cv::Mat& frame) {
    noise->create(frame.size(), CV_16SC3);
    cv::randn(*noise, cv::Scalar::all(0), cv::Scalar::all(0.05 * 255));
    cv::add(frame, *noise, frame, cv::noArray(), CV_8U);
  });
}

Contender lookup_table() {
  cv::Mat1b table(1, 256);
  for (int level = 0; level < 256; ++level) table(level) = cv::saturate_cast<uint8_t>(level * 1.4);
  return opencv([table](cv::Mat& frame) { cv::LUT(frame, table, frame); });
}

Contender filter_with_disc() {
  constexpr int kRadius = 8;
  cv::Mat1f disc(2 * kRadius + 1, 2 * kRadius + 1, 0.0F);
  cv::circle(disc, {kRadius, kRadius}, kRadius, 1, cv::FILLED);
  disc /= cv::sum(disc)[0];
  return opencv([disc, blurred = std::make_shared<cv::Mat>()](cv::Mat& frame) {
    cv::filter2D(frame, *blurred, -1, disc);
  });
}

Contender videobalance() { return element("videobalance contrast=1.4 saturation=1.4"); }

Contender stock_gamma() { return element("gamma gamma=0.5"); }

Contender detect_multi_scale() {
  cv::HOGDescriptor hog;
  hog.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
  return opencv([hog](cv::Mat& frame) {
    std::vector<cv::Rect> boxes;
    std::vector<double> scores;
    hog.detectMultiScale(frame, boxes, scores, -0.5, {8, 8}, {0, 0}, 1.05, 0);
  });
}

Contender dpm(const char* name) {
  return opencv([detector = opencv_dpm(name)](cv::Mat& frame) {
    std::vector<cv::dpm::DPMDetector::ObjectDetection> found;
    detector->detect(frame, found);
  });
}

constexpr Size kPets{768, 576};
constexpr Size kFullHd{1920, 1080};

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what it registers.
void add(const Race& race, int rounds) {
  benchmark::RegisterBenchmark(
      fmt::format("{}/{}/{}", race.name, race.format, race.size.text()).c_str(), run, race)
      ->Iterations(rounds)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void register_detectors(Size size) {
  const int rounds = size.height > 1080 ? 3 : 17;
  const auto line = [](std::string_view detector, int threads) {
    return fmt::format("dsvdetect threads={} detector={}", threads, detector);
  };
  const auto target = [&](double ratio) { return size == kPets ? ratio : 0; };
  for (const auto& [name, ratio] :
       {std::pair("hog", 4), {"hoglbp", 2}, {"c4", 4}, {"acf-inria", 10}, {"acf-caltech", 0}}) {
    add({fmt::format("{}:cv::HOGDescriptor", name), "BGR", size, line(name, 1), detect_multi_scale,
         target(ratio)},
        rounds);
  }
  if (size.height > 1080) return;
  // Without its extra octave, latsvm-inria still has twice the levels of its peer.
  add({"latsvm:cv::dpm", "BGR", size, line("latsvm", 1), [] { return dpm("latsvm"); }, target(8)},
      3);
  add({"latsvm-inria:cv::dpm", "BGR", size, line("latsvm-inria min-height=96", 1),
       [] { return dpm("latsvm-inria"); }, target(3)},
      9);
  if (size.height < kPets.height) return;
  for (const char* name :
       {"hog", "hoglbp", "c4", "acf-inria", "acf-caltech", "latsvm", "latsvm-inria"}) {
    add({fmt::format("{}:two-threads", name), "BGR", size, line(name, 2),
         [=] { return element(line(name, 1)); }, target(1.7)},
        std::string_view(name).starts_with("latsvm") ? 17 : 65);
  }
}

void register_races() {
  for (const Size size : {Size{320, 240}, kPets, kFullHd, Size{3840, 2160}}) {
    const auto at = [&](Size targeted, double ratio) { return size == targeted ? ratio : 0; };
    const std::vector<Race> races{
        {"dsvnoise:cv::randn+add", "RGB", size, "dsvnoise sigma=0.05", randn_and_add,
         at(kFullHd, 8)},
        {"dsvbrightness:videobalance", "I420", size, "dsvbrightness gain=1.4", videobalance,
         at(kFullHd, 2)},
        {"dsvdefocus:cv::filter2D", "RGB", size, "dsvdefocus radius=8", filter_with_disc,
         at(kFullHd, 6)},
        {"exposure:cv::LUT", "RGB", size, "dsvbrightness exposure=-3", lookup_table},
        {"exposure:gamma", "RGBx", size, "dsvbrightness exposure=-3", stock_gamma},
        {"exposure:videobalance", "I420", size, "dsvbrightness exposure=-3", videobalance},
        {"shot:cv::randn+add", "RGB", size, "dsvnoise sigma=0.01 shot=0.02", randn_and_add},
        {"dsvbrightness:cv::LUT", "RGB", size, "dsvbrightness gain=1.4", lookup_table,
         at(kFullHd, 4)}};
    for (const Race& race : races) add(race, 101);
    register_detectors(size);
  }
}

}  // namespace
}  // namespace dsv::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  gst_init(nullptr, nullptr);
  cv::setNumThreads(1);
  // Shows what a CPU without AVX-512 would give.
  if (argc == 2 && std::string_view(argv[1]) == "--without-avx512")
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX3 | HWY_AVX3_DL));
  benchmark::AddCustomContext("Highway target",
                              hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
  dsv::test::register_races();
  benchmark::RunSpecifiedBenchmarks();
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
