#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "dsv/labels/box.h"
#include "dsv/track/scene.h"

namespace dsv {

// Follows one target. Its boxes are in the pixels of the frame that it started on, whatever the
// size of later ones.
class Tracker {
 public:
  virtual ~Tracker() = default;

  // Nothing while the target is lost. A score is from 0 to 1.
  virtual std::optional<Box> follow(Scene& scene) = 0;
};

// False for a box that has left the frame, dwindled, or grown without end.
inline bool is_plausible(const Box& box, Size frame) {
  const Box seen = clipped(box, frame);
  return std::isfinite(box.right() + box.bottom()) && seen.width >= 2 && seen.height >= 2 &&
         box.width <= 2.0 * frame.width && box.height <= 2.0 * frame.height;
}

struct TrackerStart {
  Scene& scene;
  Box box;  // Within the frame, with sides of at least the kind's smallest.
  uint32_t seed = 0;
};

struct TrackerKind {
  std::string_view name;
  std::string_view description;
  // Null for a tracker of many targets. It gives null if it can make nothing of the box.
  std::unique_ptr<Tracker> (*make)(const TrackerStart&) = nullptr;
  int smallest_side = 4;
  std::string_view module;  // That holds its code; empty if this library does.

  bool follows_one() const { return make != nullptr; }
};

std::span<const TrackerKind> tracker_kinds();

// Throws, listing the known names, if there is no such tracker.
const TrackerKind& find_tracker(std::string_view name);

}  // namespace dsv
