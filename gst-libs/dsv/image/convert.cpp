#include "dsv/image/convert.h"

#include <algorithm>
#include <cstring>

namespace dsv {
namespace {

struct Samples {
  const Frame& frame;
  Frame::Component place;
  Size block;
  Size size;

  Samples(const Frame& whole, int component)
      : frame(whole),
        place(whole.components[component]),
        block(component == 0 ? Size{1, 1} : whole.chroma_block),
        size{(whole.size.width + block.width - 1) / block.width,
             (whole.size.height + block.height - 1) / block.height} {}

  uint8_t* row(int y) const {
    return frame.row(place.plane, std::min(y, size.height - 1)) + place.offset;
  }
};

void resample(const Samples& from, const Samples& to) {
  // Blocks are 1 or 2 a side, so the first and the last pixel of one reach all that it covers.
  const int shift = from.block.width - 1;
  const int last = from.size.width - 1;
  const ptrdiff_t from_step = from.place.step;
  const ptrdiff_t to_step = to.place.step;
  const int block_width = to.block.width;
  const int width = to.size.width;
  for (int y = 0; y < to.size.height; ++y) {
    const uint8_t* const upper = from.row(y * to.block.height / from.block.height);
    const uint8_t* const lower = from.row(((y + 1) * to.block.height - 1) / from.block.height);
    uint8_t* const out = to.row(y);
    if (from.block != to.block) {
      for (int x = 0; x < width; ++x) {
        const ptrdiff_t left = (x * block_width >> shift) * from_step;
        const ptrdiff_t right = std::min(((x + 1) * block_width - 1) >> shift, last) * from_step;
        out[x * to_step] = (upper[left] + upper[right] + lower[left] + lower[right] + 2) / 4;
      }
    } else if (from_step == 1 && to_step == 1) {
      std::memcpy(out, upper, width);
    } else {
      for (int x = 0; x < width; ++x) out[x * to_step] = upper[x * from_step];
    }
  }
}

void make_neutral(const Samples& chroma) {
  for (int y = 0; y < chroma.size.height; ++y) {
    uint8_t* const out = chroma.row(y);
    for (ptrdiff_t x = 0; x < chroma.size.width; ++x) out[x * chroma.place.step] = 128;
  }
}

}  // namespace

void convert(const Frame& from, const Frame& to, RgbImage& scratch) {
  if (from.model == ColourModel::kRgb || to.model == ColourModel::kRgb) {
    read_rgb(from, scratch);
    write_rgb(scratch, to);
    return;
  }
  for (int component = 0; component < to.component_count(); ++component) {
    if (component < from.component_count()) {
      resample({from, component}, {to, component});
    } else {
      make_neutral({to, component});
    }
  }
}

}  // namespace dsv
