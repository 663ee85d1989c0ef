#pragma once

#include <optional>
#include <vector>

namespace dsv {

struct Interval {
  double low;
  double high;

  bool contains(double value) const { return low <= value && value <= high; }
};

// Neighbouring frames show the same people, so whole blocks of frames are drawn with replacement.
// The draws depend only on the frames, so those of two methods or conditions are paired.
class BlockBootstrap {
 public:
  // How often each block is drawn.
  using Draw = std::vector<int>;

  // For `frames` scored frames that stretch over `span` source frames.
  BlockBootstrap(size_t frames, int span);

  int blocks() const { return blocks_; }
  int block_of(size_t frame_index) const {
    return static_cast<int>(frame_index * blocks_ / frames_);
  }
  // Empty if there are too few frames for an interval.
  std::vector<Draw> draws() const;

  // The 95% interval from one value for each draw. NaN stands for a draw with no value; with more
  // than a tenth of them there is no interval.
  std::optional<Interval> interval(std::vector<double> values) const;

 private:
  size_t frames_;
  int blocks_;
};

}  // namespace dsv
