#include "dsv/track/struck/struck.h"

#include <numbers>

#include "dsv/track/struck/haar.h"
#include "dsv/track/struck/learner.h"

namespace dsv::struck {
namespace {

constexpr int kSearchRadius = 30;
constexpr int kRings = 5;
constexpr int kRingBoxes = 16;

struct Place {
  int x, y;
};

// The authors' 320x240, doubled where the smallest features' halves would be under a pixel.
Size working_size(Size frame, const Box& box) {
  const auto side = [](int usual, int whole, double box_side) {
    constexpr int kSmallestBox = 10;
    while (box_side * usual / whole < kSmallestBox && usual < whole)
      usual = std::min(2 * usual, whole);
    return usual;
  };
  return {side(320, frame.width, box.width), side(240, frame.height, box.height)};
}

// From the target to the boxes that it is learnt against, itself first.
std::vector<Place> lesson_shifts() {
  std::vector<Place> shifts{{0, 0}};
  for (int ring = 1; ring <= kRings; ++ring) {
    const double radius = 2.0 * kSearchRadius * ring / kRings;
    for (int i = 0; i < kRingBoxes; ++i) {
      const double angle = (2 * i + ring % 2) * std::numbers::pi / kRingBoxes;
      shifts.push_back({static_cast<int>(std::lround(radius * std::cos(angle))),
                        static_cast<int>(std::lround(radius * std::sin(angle)))});
    }
  }
  return shifts;
}

class Struck : public Tracker {
 public:
  explicit Struck(const TrackerStart& start)
      : first_box_(start.box),
        frame_(start.scene.frame().size),
        working_(working_size(frame_, start.box)),
        box_(whole_pixels(start.box.width, start.box.height)),
        features_(box_, working_.width),
        learner_(start.seed) {
    const Size corner = whole_pixels(start.box.x, start.box.y);
    place_ = first_place_ = {std::min(corner.width, last().x), std::min(corner.height, last().y)};
    learn(*start.scene.view<IntegralView>(working_));
  }

  std::optional<Box> follow(Scene& scene) override {
    const auto integral = scene.view<IntegralView>(working_);
    place_ = search(*integral);
    learn(*integral);
    const Box shift = rescale({{static_cast<float>(place_.x - first_place_.x),
                                static_cast<float>(place_.y - first_place_.y)}},
                              working_, frame_)
                          .front();
    return Box{first_box_.x + shift.x, first_box_.y + shift.y, first_box_.width, first_box_.height};
  }

 private:
  Size whole_pixels(double across, double down) const {
    return {static_cast<int>(across * working_.width / frame_.width),
            static_cast<int>(down * working_.height / frame_.height)};
  }
  // The furthest place at which the box is within the frame.
  Place last() const { return {working_.width - box_.width, working_.height - box_.height}; }
  int corner(Place place) const {
    return place.y * IntegralView::pitch_for(working_.width) + place.x;
  }

  Place search(const IntegralView& integral) const {
    Place best = place_;
    float best_score = -INFINITY;
    SampleBlock block;
    std::array<float, SampleBlock::kSamples> scores{};
    const int bottom = std::min(place_.y + kSearchRadius, last().y);
    for (int y = std::max(place_.y - kSearchRadius, 0); y <= bottom; ++y) {
      const int down = y - place_.y;
      const int reach = static_cast<int>(std::sqrt(kSearchRadius * kSearchRadius - down * down));
      const int right = std::min(place_.x + reach, last().x);
      for (int x = std::max(place_.x - reach, 0); x <= right; x += SampleBlock::kSamples) {
        features_.of_run(integral, corner({x, y}), block);
        learner_.score(block, scores.data());
        for (int i = 0; i < SampleBlock::kSamples && x + i <= right; ++i) {
          const bool unmoved = down == 0 && x + i == place_.x;
          if (scores[i] < best_score || (scores[i] == best_score && !unmoved)) continue;
          best_score = scores[i];
          best = {x + i, y};
        }
      }
    }
    return best;
  }

  void learn(const IntegralView& integral) {
    static const std::vector<Place> shifts = lesson_shifts();
    const auto box_at = [&](Place place) {
      return Box{static_cast<float>(place.x), static_cast<float>(place.y),
                 static_cast<float>(box_.width), static_cast<float>(box_.height)};
    };
    Lesson lesson;
    std::vector<int32_t> corners;
    for (const Place shift : shifts) {
      const Place place{place_.x + shift.x, place_.y + shift.y};
      if (place.x < 0 || place.y < 0 || place.x > last().x || place.y > last().y) continue;
      corners.push_back(corner(place));
      lesson.losses.push_back(
          static_cast<float>(1 - intersection_over_union(box_at(place), box_at(place_))));
    }
    corners.resize(round_up<size_t>(corners.size(), SampleBlock::kSamples));
    lesson.blocks.resize(corners.size() / SampleBlock::kSamples);
    for (size_t i = 0; i < lesson.blocks.size(); ++i)
      features_.of_each(integral, &corners[i * SampleBlock::kSamples], lesson.blocks[i]);
    learner_.learn(std::move(lesson));
  }

  Box first_box_;
  Size frame_;
  // The rest is in pixels of this size.
  Size working_;
  Size box_;
  Place first_place_{};
  Place place_{};
  HaarFeatures features_;
  Learner learner_;
};

}  // namespace

std::unique_ptr<Tracker> make_tracker(const TrackerStart& start) {
  return std::make_unique<Struck>(start);
}

}  // namespace dsv::struck
