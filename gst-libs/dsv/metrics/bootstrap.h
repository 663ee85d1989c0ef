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

  // For things that are independent, such as people: each is a block.
  static BlockBootstrap of_units(size_t units);

  int blocks() const { return blocks_; }
  int block_of(size_t frame_index) const {
    return static_cast<int>(frame_index * blocks_ / frames_);
  }
  // Empty if there are too few frames for an interval.
  std::vector<Draw> draws() const;

  // These take a figure's value in each draw. NaN stands for a draw with no value; with more than
  // a tenth of them there is no interval.

  // The 95% interval around `estimate`, cut to `possible`. It is Student's, with the draws'
  // standard error: with so few blocks, their percentiles would cover far too seldom.
  std::optional<Interval> interval(double estimate, std::vector<double> values,
                                   Interval possible = {0, 1}) const;
  // Where 95% of the draws lie, for a figure that takes only a few values.
  static std::optional<Interval> spread(std::vector<double> values);

 private:
  size_t frames_;
  int blocks_;
};

}  // namespace dsv
