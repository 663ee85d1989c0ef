#include "track/target_choice.h"

#include "common/boxes.h"

namespace dsv {
namespace {

// Of a target that no label names.
constexpr int kOwnId = 1;

// As a line of OTB's labels may be, with commas or blanks between.
Box parse_box(std::string_view text) {
  std::vector<float> numbers;
  const std::string line = one_line(std::string(text));
  for (const std::string_view field : split(trim(line), line.find(',') != line.npos ? ',' : ' '))
    numbers.push_back(static_cast<float>(parse_number(trim(field)).value_or(NAN)));
  if (numbers.size() != 4 || !std::isfinite(numbers[0] + numbers[1] + numbers[2] + numbers[3]))
    throw Error("box={} is not x,y,w,h: four numbers in source pixels, such as 40,25,30,80", text);
  if (numbers[2] <= 0 || numbers[3] <= 0)
    throw Error("box={} is empty: its last two numbers are a width and a height", text);
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

Box with_id(const Box& box, int id) { return {box.x, box.y, box.width, box.height, 1, id}; }

}  // namespace

std::string box_text(const Box& box) {
  return fmt::format("{:g},{:g},{:g},{:g}", box.x, box.y, box.width, box.height);
}

TargetChoice::TargetChoice(std::string_view box, std::string_view target)
    : id_(parse_integer(trim(target))), all_(lower_case(trim(target)) == "all") {
  if (!box.empty() && !target.empty())
    throw Error("box and target both say what to follow; set only one");
  if (!box.empty()) box_ = parse_box(box);
  if (!target.empty() && !all_ && id_.value_or(-1) < 0)
    throw Error("target={} is neither the id of a labelled person nor \"all\"", target);
}

std::vector<Start> TargetChoice::starts_on(const MarkedFrame& frame,
                                           const std::function<bool(const Box&)>& usable) {
  if (!all_ && !started_.empty()) return {};
  std::vector<Start> starts;
  labels_seen_ = labels_seen_ || gst_dsv_meta_get_maker(frame.meta, GST_DSV_LIST_TRUTH) != nullptr;
  if (box_) {
    box_frame_ = frame.number();
    starts = {{with_id(*box_, kOwnId), Start::From::kProperty}};
  } else if (all_ ? frame.trail.truth == nullptr : id_ && !labels_seen_) {
    throw Error("target needs labels on the frames; put dsvtruth location=FILE before dsvtrack");
  } else if (labels_seen_) {
    starts = labelled_starts(frame);
  } else {
    Detections found = read_detections(frame);
    detector_seen_ = detector_seen_ || found.detector_seen;
    sort_by_falling_score(found.boxes);
    if (const auto best = std::ranges::find_if(found.boxes, usable); best != found.boxes.end())
      starts = {{with_id(*best, kOwnId), Start::From::kDetection}};
  }
  for (const Start& start : starts) started_.insert(start.box.id);
  ever_started_ = ever_started_ || !starts.empty();
  return starts;
}

std::vector<Start> TargetChoice::labelled_starts(const MarkedFrame& frame) {
  if ((all_ || id_) && frame.trail.truth != labels_) read_last_frames(frame.trail.truth);
  std::vector<Start> starts;
  for (const Box& box : get_boxes(frame.meta, GST_DSV_LIST_TRUTH)) {
    if (box.ignore || started_.contains(box.id) || (id_ && box.id != *id_)) continue;
    Start start{with_id(box, box.id >= 0 ? box.id : kOwnId), Start::From::kLabels, box.id >= 0};
    if (!all_) return {start};
    if (!last_frames_.contains(box.id)) continue;
    start.last_frame = last_frames_[box.id];
    starts.push_back(start);
  }
  return starts;
}

void TargetChoice::read_last_frames(const std::shared_ptr<const BoundTruth>& labels) {
  labels_ = labels;
  last_frames_.clear();
  if (!labels) return;
  for (const auto& [number, boxes] : labels->truth.frames()) {
    for (const Box& box : boxes) {
      if (!box.ignore && box.id >= 0) last_frames_[box.id] = number;
    }
  }
  const std::string file = labels->truth.path().string();
  if (last_frames_.empty()) throw Error("target needs people with ids, and {} has none", file);
  if (id_ && !last_frames_.contains(*id_)) {
    throw Error("target={} is nobody in {}, whose people have ids from {} to {}", *id_, file,
                last_frames_.begin()->first, last_frames_.rbegin()->first);
  }
}

bool TargetChoice::rewind(int frame_number) {
  if (box_ && frame_number > box_frame_) return false;
  started_.clear();
  return true;
}

std::string TargetChoice::shortfall() const {
  if (ever_started_) return {};
  if (labels_seen_) {
    return fmt::format(
        "nothing was tracked: {} is labelled on no frame that came. Play other frames, or set "
        "box=x,y,w,h",
        id_ ? fmt::format("target {}", *id_) : "a person");
  }
  if (detector_seen_) {
    return "nothing was tracked: the detector found nobody. Lower its threshold or min-height, or "
           "set box=x,y,w,h";
  }
  return "nothing is tracked, for want of a first box. Set box=x,y,w,h, or put dsvtruth "
         "location=FILE or a detector before dsvtrack";
}

}  // namespace dsv
