#include "track/pursuit.h"

namespace dsv {
namespace {

Box seen_part(const Box& box, Size source, Size frame) {
  return clipped(rescale({box}, source, frame).front(), frame);
}

}  // namespace

std::string Pursuit::obstacle(const TrackerKind& kind, const Box& box, Size source, Size frame) {
  const Box seen = seen_part(box, source, frame);
  if (!(seen.area() > 0)) return fmt::format("it is outside the {} picture", source.text());
  if (std::min(seen.width, seen.height) >= static_cast<float>(kind.smallest_side)) return {};
  return fmt::format("it covers {:.3g}x{:.3g} pixels of the {} frame, and {} needs {} a side",
                     seen.width, seen.height, frame.text(), kind.name, kind.smallest_side);
}

void Pursuit::advance(const TrackerKind& kind, uint32_t seed, Scene& scene, Size source) {
  if (frame_.empty()) {
    frame_ = scene.frame().size;
    box_ = start_.box;
    failure_ = obstacle(kind, start_.box, source, frame_);
    if (!failure_.empty()) return;
    tracker_ = kind.make({scene, seen_part(start_.box, source, frame_), seed});
    if (!tracker_) failure_ = fmt::format("{} can make nothing of it", kind.name);
    return;
  }
  const bool had_box = box_.has_value();
  box_ = tracker_ ? tracker_->follow(scene) : std::nullopt;
  has_news_ = had_box != box_.has_value();
  state_ = GST_DSV_TARGET_LOST;
  if (!box_) return;
  state_ = had_box ? GST_DSV_TARGET_FOLLOWED : GST_DSV_TARGET_RECOVERED;
  box_ = rescale({*box_}, frame_, source).front();
  box_->id = start_.box.id;
}

GstDsvTarget Pursuit::target() const {
  return {start_.box.id, state_, start_.has_labelled_id ? TRUE : FALSE};
}

}  // namespace dsv
