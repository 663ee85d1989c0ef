#include "dsv/track/integral.h"

namespace dsv {

void IntegralView::make(Scene& scene, Size size) {
  const auto grey = scene.view<GreyView>(size);
  size_ = size;
  const ptrdiff_t pitch = pitch_for(size.width);
  sums_.reserve(pitch * (size.height + 2) + kVectorBytes);
  for (int y = 0; y < size.height; ++y) {
    const uint8_t* const levels = grey->image.row(y);
    uint32_t* const out = sums_.data() + (y + 1) * pitch + 1;
    uint32_t along = 0;
    for (int x = 0; x < size.width; ++x) out[x] = out[x - pitch] + (along += levels[x]);
  }
}

}  // namespace dsv
