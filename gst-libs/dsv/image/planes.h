#pragma once

#include <functional>
#include <vector>

#include "dsv/image/aligned_array.h"
#include "dsv/image/size.h"

namespace dsv {

// No target's vector holds more floats.
inline constexpr int kVectorFloats = kVectorBytes / sizeof(float);

// One row of each of several channels.
struct PlaneRow {
  float* first;
  ptrdiff_t pitch;

  float* operator[](int channel) const { return first + channel * pitch; }
  PlaneRow from(int channel, int x = 0) const { return {(*this)[channel] + x, pitch}; }
};

// Channels of floats, with aligned rows. A kernel may run a vector past either end of any row.
class Planes {
 public:
  Planes() = default;
  Planes(Size size, int channels) { reshape(size, channels); }

  // Keeps its memory if that is enough. New memory is zeroed.
  void reshape(Size size, int channels) {
    size_ = size;
    channels_ = channels;
    pitch_ = pitch_for(size.width);
    values_.reserve(pitch_ * channels * size.height + kVectorFloats);
  }

  // An odd number of cache lines keeps rows from competing for one cache set.
  static ptrdiff_t pitch_for(int width) {
    return round_up(width + 2 * kVectorFloats, kVectorFloats) | kVectorFloats;
  }

  Size size() const { return size_; }
  PlaneRow row(int y) const {
    return {values_.data() + kVectorFloats + pitch_ * channels_ * y, pitch_};
  }

 private:
  Size size_;
  int channels_ = 0;
  ptrdiff_t pitch_ = 0;
  AlignedArray<float> values_;
};

// An image whose rows are made when they are asked for, so that it never leaves the cache.
class RowStream {
 public:
  using Maker = std::function<void(int y, PlaneRow row)>;

  // Any `depth` consecutive rows are valid together. They start as zeros.
  RowStream(int width, int channels, int depth, Maker make)
      : ring_({width, depth}, channels), held_(depth, -1), make_(std::move(make)) {}

  PlaneRow row(int y) {
    const int slot = y % ring_.size().height;
    if (held_[slot] != y) make_(held_[slot] = y, ring_.row(slot));
    return ring_.row(slot);
  }

 private:
  Planes ring_;
  std::vector<int> held_;
  Maker make_;
};

// Gives the rows of Planes or of a RowStream.
using RowSource = std::function<PlaneRow(int y)>;

template <class Image>
RowSource rows_of(Image& image) {
  return [&image](int y) { return image.row(y); };
}

}  // namespace dsv
