#include "common/boxes.h"
#include "common/filter.h"
#include "dsv/support/parallel.h"
#include "dsv/track/bytetrack/bytetrack.h"
#include "elements.h"
#include "track/pursuit.h"

namespace dsv {
namespace {

// A change to any of these starts tracking afresh.
struct Task {
  std::string tracker = "tld";
  std::string box;
  std::string target;
  int seed = 0;

  bool operator==(const Task&) const = default;
};

struct Settings : Task {
  int threads = 0;
  double threshold = kUnsetThreshold;
};

std::vector<Property> properties() {
  return {
      property<Settings, std::string>(
          &Settings::tracker,
          {"tracker", "Which tracker to run; `dsv list` shows them", Applies::kAtOnce}),
      property<Settings, std::string>(
          &Settings::box,
          {"box",
           "x,y,w,h of the target on the next frame, in source pixels; unset, the first true box, "
           "or else the first detection",
           Applies::kAtOnce}),
      property<Settings, std::string>(
          &Settings::target,
          {"target", "The id of the labelled person to follow, or all for a tracker on each",
           Applies::kAtOnce}),
      property<Settings, int>(&Settings::seed,
                              {"seed", "The same seed gives the same boxes", Applies::kAtOnce},
                              {0, G_MAXINT}),
      property(&Settings::threads,
               {"threads",
                "That share the targets; 0 for one on each core. The boxes do not depend on it",
                Applies::kAtOnce},
               {0, 1024}),
      property(&Settings::threshold,
               {"threshold",
                "For bytetrack: the detector's score from which a box can start a track; unset, "
                "one that suits the detector",
                Applies::kAtOnce},
               kAnyThreshold),
  };
}

Scores scores_of(std::string_view detector) {
  const auto kinds = detector_kinds();
  const auto kind = std::ranges::find(kinds, detector, &DetectorKind::name);
  return kind != kinds.end() ? kind->scores : Scores::kProbabilities;
}

class TrackFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

 private:
  // Another element's detector that finds nobody looks like no detector, so it is given time.
  static constexpr int kFramesOfPatience = 100;

  struct Run {
    explicit Run(const Task& wanted)
        : task(wanted), kind(find_tracker(task.tracker)), choice(task.box, task.target) {
      if (!kind.follows_one() && !(task.box.empty() && task.target.empty()))
        throw Error("{} follows all that a detector finds, and takes no box or target", kind.name);
    }

    Task task;
    const TrackerKind& kind;
    TargetChoice choice;
    Scene scene;
    std::vector<Pursuit> pursuits;
    std::optional<ByteTrack> crowd;
    Boxes crowd_boxes;
    bool has_source = false;
    bool has_tracked = false;
    float best_score = NAN;  // Of any detection.  // Of boxes: the property, labels or a detector.
    int latest_frame = 0;
    int frames_seen = 0;
    bool shortfall_told = false;
  };

  bool needs_every_frame() const override { return true; }
  void start() override { run_.emplace(settings()); }
  void stop() override { run_.reset(); }
  void finish(bool complete) override {
    if (complete && run_) tell_shortfall();
  }

  GstFlowReturn process(const MarkedFrame& frame) override {
    const Settings now = settings();
    if (!run_ || run_->task != now) run_.emplace(now);
    if (run_->kind.follows_one()) {
      follow_targets(frame, now);
    } else {
      follow_detections(frame, now);
    }
    if (!run_->has_source && ++run_->frames_seen == kFramesOfPatience) tell_shortfall();
    return GST_FLOW_OK;
  }

  void follow_detections(const MarkedFrame& frame, const Settings& now) {
    Run& run = *run_;
    // The picture is not looked at, so only what moves it before the detector matters.
    if (!frame.trail.detector_doubts) frame.trail.detector_doubts = doubts_without_trail();
    const char* const maker = gst_dsv_meta_get_maker(frame.meta, GST_DSV_LIST_DETECTIONS);
    const ByteTrackSettings wanted{
        .detector = maker != nullptr ? maker : "",
        .confident_score = threshold_if_set(now.threshold),
        .frames_per_second = static_cast<double>(frame.info.fps_n) / frame.info.fps_d};
    if (!run.crowd) run.crowd.emplace(wanted);
    run.crowd->configure(wanted);
    if (std::exchange(run.latest_frame, frame.number()) != frame.number()) {
      const Detections found = read_detections(frame);
      run.has_source = run.has_source || found.detector_seen;
      run.crowd_boxes = run.crowd->update(frame.number(), found.examined ? &found.boxes : nullptr);
      run.has_tracked = run.has_tracked || !run.crowd_boxes.empty();
      for (const Box& box : found.boxes) run.best_score = std::fmax(run.best_score, box.score);
    }
    write_tracks(frame, run.crowd_boxes, scores_of(wanted.detector));
  }

  std::vector<Doubt> doubts_without_trail() const {
    Upstream upstream = walk_upstream(sink_pad());
    if (upstream.has_detector) {
      throw Error(
          "an element after the detector drops the meta that holds its boxes; move dsvtrack "
          "before that one");
    }
    return std::move(upstream.picture_doubts);
  }

  void follow_targets(const MarkedFrame& frame, const Settings& now) {
    if (threshold_if_set(now.threshold))
      throw Error("threshold is for bytetrack, not {}", run_->kind.name);
    frame.trail.detector_doubts = walk_upstream(sink_pad()).picture_doubts;
    // A repeated frame keeps its boxes.
    if (frame.number() != run_->latest_frame)
      advance(frame, now.threads > 0 ? now.threads : static_cast<int>(g_get_num_processors()));

    Boxes boxes;
    std::vector<GstDsvTarget> targets;
    for (const Pursuit& pursuit : run_->pursuits) {
      if (pursuit.box()) boxes.push_back(*pursuit.box());
      targets.push_back(pursuit.target());
    }
    write_tracks(frame, boxes, Scores::kProbabilities);
    gst_dsv_meta_set_targets(frame.meta, targets.data(), targets.size());
  }

  void write_tracks(const MarkedFrame& frame, const Boxes& boxes, Scores scores) const {
    set_boxes(frame.meta, GST_DSV_LIST_TRACKS, std::string(run_->kind.name).c_str(), boxes);
    write_regions(frame, rescale(boxes, source_size(frame.meta), frame.size()), scores);
  }

  void advance(const MarkedFrame& frame, int threads) {
    Run& run = *run_;
    const int number = frame.number();
    const Size source = source_size(frame.meta);
    if (number < std::exchange(run.latest_frame, number) && run.choice.rewind(number))
      run.pursuits.clear();
    std::erase_if(run.pursuits,
                  [&](const Pursuit& old) { return old.start().last_frame < number; });
    const size_t under_way = run.pursuits.size();
    const auto usable = [&](const Box& box) {
      return Pursuit::obstacle(run.kind, box, source, frame.size()).empty();
    };
    for (const Start& start : run.choice.starts_on(frame, usable)) run.pursuits.emplace_back(start);
    run.has_source = run.choice.has_source();
    if (run.pursuits.empty()) return;

    const MappedFrame pixels(frame.buffer, frame.info, GST_MAP_READ);
    run.scene.show(pixels.view());
    parallel_for(run.pursuits.size(), threads, [&](size_t index) {
      run.pursuits[index].advance(run.kind, run.task.seed, run.scene, source);
    });
    for (const Pursuit& fresh : std::span(run.pursuits).subspan(under_way))
      check_start(fresh, frame);
    for (const Pursuit& pursuit : run.pursuits) {
      if (!pursuit.has_news()) continue;
      const GstDsvTarget target = pursuit.target();
      gst_element_post_message(gst(),
                               gst_dsv_message_new_target(GST_OBJECT(gst()), number, &target));
    }
  }

  void check_start(const Pursuit& pursuit, const MarkedFrame& frame) {
    const Start& start = pursuit.start();
    if (start.from != Start::From::kProperty) {
      if (pursuit.failure().empty()) return;
      warn(
          fmt::format("target {} counts as lost, since its first box {} on frame {} cannot be "
                      "tracked: {}",
                      start.box.id, box_text(start.box), frame.number(), pursuit.failure()));
    } else if (!pursuit.failure().empty()) {
      const std::string text =
          fmt::format("box={} cannot be tracked: {}", run_->task.box, pursuit.failure());
      run_.reset();  // So that a later frame fails too.
      throw Error("{}", text);
    } else {
      for (const Doubt& doubt : *frame.trail.detector_doubts) {
        if (doubt.before_truth) continue;
        warn(
            fmt::format("{} {}, so box={} may not be where it is in the source. Move it after "
                        "dsvtrack; or put dsvtruth truth-size=WxH after it, to make its frames "
                        "the source",
                        doubt.element, doubt.effect, run_->task.box));
      }
    }
  }

  void tell_shortfall() {
    std::string text;
    if (run_->kind.follows_one()) {
      text = run_->choice.shortfall();
    } else if (!run_->has_source) {
      text = "nothing is tracked, for want of detections. Put a detector before dsvtrack";
    } else if (!run_->has_tracked && !std::isnan(run_->best_score)) {
      text = fmt::format(
          "no detection started a track; the best scored {:.3g}. If they are people, give "
          "bytetrack a lower threshold",
          run_->best_score);
    }
    if (!text.empty() && !std::exchange(run_->shortfall_told, true)) warn(text);
  }

  std::optional<Run> run_;
};

}  // namespace

ElementType track_element() {
  return {.name = "dsvtrack",
          .title = "Tracker",
          .classification = "Filter/Analyzer/Video",
          .description = "Follows one target or many, and attaches their boxes",
          .base = Filter::kBase,
          .sink_caps = kPixelCaps,
          .create = create<TrackFilter>,
          .properties = properties};
}

}  // namespace dsv
