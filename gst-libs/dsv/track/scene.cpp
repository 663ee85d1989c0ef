#include "dsv/track/scene.h"

#include "dsv/image/resize.h"

namespace dsv {

void Scene::show(const Frame& frame) {
  frame_ = frame;
  // A tracker holds a view of the frame before, and that view holds others until it is made anew.
  constexpr int kOldest = 3;
  for (Slot& slot : slots_) ++slot.age;
  std::erase_if(slots_, [](const Slot& slot) { return slot.age > kOldest; });
}

void RgbView::make(Scene& scene, Size size) {
  const Size whole = scene.frame().size;
  if (size == whole) {
    read_rgb(scene.frame(), image);
  } else {
    resize_bilinear(scene.view<RgbView>(whole)->image, size, image);
  }
}

void GreyView::make(Scene& scene, Size size) { make_grey(scene.view<RgbView>(size)->image, image); }

}  // namespace dsv
