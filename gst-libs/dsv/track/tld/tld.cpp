#include "dsv/track/tld/tld.h"

#include "dsv/track/tld/cascade.h"
#include "dsv/track/tld/median_flow.h"

namespace dsv::tld {
namespace {

constexpr double kSameObject = 0.5;
constexpr double kNearOverlap = 0.7;
constexpr size_t kTrackerWeight = 10;
constexpr float kValidConfidence = 0.7F;
constexpr float kRealigningStep = 0.02F;  // Of the box, as in the warps that are learnt.

Box mean_of(const Boxes& boxes) {
  Box mean;
  for (float Box::*const part : {&Box::x, &Box::y, &Box::width, &Box::height, &Box::score}) {
    double sum = 0;
    for (const Box& box : boxes) sum += box.*part;
    mean.*part = static_cast<float>(sum / static_cast<double>(boxes.size()));
  }
  return mean;
}

// The mean of each group that single linkage makes.
Boxes clusters_of(Boxes boxes) {
  Boxes clusters;
  while (!boxes.empty()) {
    Boxes members{boxes.back()};
    boxes.pop_back();
    for (size_t i = 0; i < members.size(); ++i) {
      std::erase_if(boxes, [&](const Box& box) {
        const bool linked = intersection_over_union(box, members[i]) > kSameObject;
        if (linked) members.push_back(box);
        return linked;
      });
    }
    clusters.push_back(mean_of(members));
  }
  return clusters;
}

class Tld : public Tracker {
 public:
  explicit Tld(const TrackerStart& start)
      : size_(start.scene.frame().size),
        cascade_({start.scene, size_}, start.box, start.seed),
        before_(start.scene.view<PyramidView>(size_)),
        box_(start.box) {}

  std::optional<Box> follow(Scene& scene) override {
    const Views views(scene, size_);
    const auto now = scene.view<PyramidView>(size_);
    if (box_) box_ = median_flow(*before_, *now, *box_);
    before_ = now;
    if (box_ && is_plausible(*box_, size_)) {
      box_->score = cascade_.conservative_confidence(views, *box_);
      valid_ = valid_ || box_->score > std::max(kValidConfidence, cascade_.patch_threshold());
    } else {
      box_.reset();
      valid_ = false;
    }
    const Findings findings = cascade_.detect(views);
    fuse(views, findings);
    if (valid_) valid_ = cascade_.learn(views, *box_, findings);
    return box_;
  }

 private:
  void fuse(const Views& views, const Findings& findings) {
    Boxes rivals = clusters_of(findings.detections);
    std::erase_if(rivals, [&](const Box& cluster) {
      return box_ && (intersection_over_union(cluster, *box_) >= kSameObject ||
                      cluster.score <= box_->score);
    });
    if (rivals.size() == 1) {
      box_ = rivals.front();
      valid_ = false;
    } else if (box_) {
      Boxes near(kTrackerWeight, *box_);
      for (const Box& candidate : findings.candidates) {
        if (intersection_over_union(candidate, *box_) > kNearOverlap) near.push_back(candidate);
      }
      box_ = realigned(views, mean_of(near));
    }
  }

  // Not in Kalal's release, where the detector learns the flow's drift and then holds the box to
  // it. A box that looks more like the target than not takes one step towards its earlier looks.
  Box realigned(const Views& views, const Box& box) const {
    Box best = box;
    best.score = cascade_.conservative_confidence(views, box);
    if (best.score <= 0.5F) return best;
    for (const float step : {kRealigningStep, -kRealigningStep}) {
      const float across = step * box.width;
      const float down = step * box.height;
      for (Box moved :
           {Box{box.x + across, box.y, box.width, box.height},
            Box{box.x, box.y + down, box.width, box.height},
            Box{box.x - across / 2, box.y - down / 2, box.width + across, box.height + down}}) {
        moved.score = cascade_.conservative_confidence(views, moved);
        if (moved.score > best.score) best = moved;
      }
    }
    return best;
  }

  Size size_;
  Cascade cascade_;
  std::shared_ptr<const PyramidView> before_;
  std::optional<Box> box_;
  bool valid_ = true;  // Whether the track is sure enough to learn from.
};

}  // namespace

std::unique_ptr<Tracker> make_tracker(const TrackerStart& start) {
  return std::make_unique<Tld>(start);
}

}  // namespace dsv::tld
