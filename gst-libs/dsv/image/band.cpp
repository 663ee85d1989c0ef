#include "dsv/image/band.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/image/band.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<uint8_t> kBytes;
constexpr int kByteLanes = hn::MaxLanes(kBytes);

template <int kWays>
HWY_INLINE void split_vectors(const uint8_t* packed, uint8_t* arrays, size_t pitch) {
  hn::Vec<decltype(kBytes)> v[4];
  if constexpr (kWays == 2) hn::LoadInterleaved2(kBytes, packed, v[0], v[1]);
  if constexpr (kWays == 3) hn::LoadInterleaved3(kBytes, packed, v[0], v[1], v[2]);
  if constexpr (kWays == 4) hn::LoadInterleaved4(kBytes, packed, v[0], v[1], v[2], v[3]);
  HWY_UNROLL(4)
  for (int way = 0; way < kWays; ++way) hn::StoreU(v[way], kBytes, arrays + way * pitch);
}

template <int kWays>
HWY_INLINE void merge_vectors(const uint8_t* arrays, size_t pitch, uint8_t* packed) {
  hn::Vec<decltype(kBytes)> v[4];
  HWY_UNROLL(4)
  for (int way = 0; way < kWays; ++way) v[way] = hn::LoadU(kBytes, arrays + way * pitch);
  if constexpr (kWays == 2) hn::StoreInterleaved2(v[0], v[1], kBytes, packed);
  if constexpr (kWays == 3) hn::StoreInterleaved3(v[0], v[1], v[2], kBytes, packed);
  if constexpr (kWays == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], kBytes, packed);
}

template <int kWays>
void split_ways(const uint8_t* row, int bytes, uint8_t* arrays, size_t pitch) {
  constexpr int kStep = kWays * kByteLanes;
  for (; bytes >= kStep; bytes -= kStep, row += kStep, arrays += kByteLanes) {
    split_vectors<kWays>(row, arrays, pitch);
  }
  if (bytes == 0) return;
  uint8_t tail[kStep] = {};
  std::memcpy(tail, row, bytes);
  split_vectors<kWays>(tail, arrays, pitch);
}

template <int kWays>
void merge_ways(const uint8_t* arrays, size_t pitch, int bytes, uint8_t* row) {
  constexpr int kStep = kWays * kByteLanes;
  for (; bytes >= kStep; bytes -= kStep, row += kStep, arrays += kByteLanes) {
    merge_vectors<kWays>(arrays, pitch, row);
  }
  if (bytes == 0) return;
  uint8_t tail[kStep];
  merge_vectors<kWays>(arrays, pitch, tail);
  std::memcpy(row, tail, bytes);
}

void split_kernel(const uint8_t* row, int bytes, int ways, uint8_t* arrays, size_t pitch) {
  if (ways == 1) std::memcpy(arrays, row, bytes);
  if (ways == 2) split_ways<2>(row, bytes, arrays, pitch);
  if (ways == 3) split_ways<3>(row, bytes, arrays, pitch);
  if (ways == 4) split_ways<4>(row, bytes, arrays, pitch);
}

void merge_kernel(const uint8_t* arrays, size_t pitch, int ways, int bytes, uint8_t* row) {
  if (ways == 1) std::memcpy(row, arrays, bytes);
  if (ways == 2) merge_ways<2>(arrays, pitch, bytes, row);
  if (ways == 3) merge_ways<3>(arrays, pitch, bytes, row);
  if (ways == 4) merge_ways<4>(arrays, pitch, bytes, row);
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(split_kernel);
HWY_EXPORT(merge_kernel);

void split_row(const uint8_t* row, int bytes, int ways, uint8_t* arrays, size_t pitch) {
  HWY_DYNAMIC_DISPATCH(split_kernel)(row, bytes, ways, arrays, pitch);
}

void merge_row(const uint8_t* arrays, size_t pitch, int ways, int bytes, uint8_t* row) {
  HWY_DYNAMIC_DISPATCH(merge_kernel)(arrays, pitch, ways, bytes, row);
}

Band::Band(const Frame& frame)
    : frame_(frame),
      count_((frame.size.height + frame.chroma_block.height - 1) / frame.chroma_block.height),
      length_((frame.size.width + frame.chroma_block.width - 1) / frame.chroma_block.width),
      pitch_(round_up(length_, kVectorBytes)) {
  constexpr size_t kMostArrays = 6;  // Four luma and two chroma, in 4:2:0.
  storage_.reserve(kMostArrays * pitch_);
  uint8_t* arrays = storage_.data();
  for (int index = 0; index < frame.component_count(); ++index) {
    const Frame::Component& component = frame.components[index];
    const auto same_plane = [&](const Row& row) { return row.plane == component.plane; };
    if (std::ranges::any_of(rows_, same_plane)) continue;
    const Size block = index == 0 ? frame.chroma_block : Size{1, 1};
    const int ways = component.step * block.width;
    const int bytes = index == 0 && component.step == 1 ? frame.size.width : length_ * ways;
    for (int y = 0; y < block.height; ++y, arrays += ways * pitch_) {
      rows_.push_back({component.plane, y, block.height, ways, bytes, arrays});
    }
  }
}

void Band::load(int index) {
  // A chroma block that an odd side cuts short is filled with the pixels that it does have.
  for (const Row& row : rows_) {
    const int y = std::min(index * row.rows_per_band + row.y_in_band, frame_.size.height - 1);
    split_row(frame_.row(row.plane, y), row.bytes, row.ways, row.arrays, pitch_);
  }
  if (frame_.size.width % frame_.chroma_block.width == 0) return;
  for (int y = 0; y < frame_.chroma_block.height; ++y) {
    samples(0, 1, y)[length_ - 1] = samples(0, 0, y)[length_ - 1];
  }
}

void Band::fill(uint8_t value) {
  for (const Row& row : rows_) std::memset(row.arrays, value, row.ways * pitch_);
}

void Band::store(int index) const {
  for (const Row& row : rows_) {
    const int y = index * row.rows_per_band + row.y_in_band;
    if (y >= frame_.size.height) continue;
    merge_row(row.arrays, pitch_, row.ways, row.bytes, frame_.row(row.plane, y));
  }
}

uint8_t* Band::samples(int component, int x, int y) const {
  const Frame::Component& place = frame_.components[component];
  const auto row = std::ranges::find_if(rows_, [&](const Row& candidate) {
    return candidate.plane == place.plane && candidate.y_in_band == y;
  });
  return row->arrays + (place.offset + x * place.step) * pitch_;
}

}  // namespace dsv
#endif
