#pragma once

#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

#include "dsv/image/rgb_image.h"
#include "dsv/track/grey_image.h"

namespace dsv {

// The current frame, and the views of it that trackers work on. A view is made once, however many
// trackers ask for it, and its memory serves later frames.
class Scene {
 public:
  // The pixels have to stay until the last call of view() for them.
  void show(const Frame& frame);
  const Frame& frame() const { return frame_; }

  // The frame, scaled to `size`, as `View::make(scene, size)` leaves it. Any thread may ask, and
  // may keep it.
  template <class View>
  std::shared_ptr<const View> view(Size size) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<View> view;
    for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
      if (slot->type != typeid(View) || slot->size != size) continue;
      if (slot->age == 0) return std::static_pointer_cast<View>(slot->view);
      if (slot->view.use_count() == 1) view = std::static_pointer_cast<View>(slot->view);
    }
    if (!view) view = std::make_shared<View>();
    std::erase_if(slots_, [&](const Slot& slot) { return slot.view == view; });
    view->make(*this, size);
    slots_.push_back({typeid(View), size, view});
    return view;
  }

 private:
  struct Slot {
    std::type_index type;
    Size size;
    std::shared_ptr<void> view;
    int age = 0;  // In frames.
  };

  Frame frame_;
  std::recursive_mutex mutex_;  // Views are made of other views.
  std::vector<Slot> slots_;
};

struct RgbView {
  RgbImage image;
  void make(Scene& scene, Size size);
};

struct GreyView {
  GreyImage image;
  void make(Scene& scene, Size size);
};

}  // namespace dsv
