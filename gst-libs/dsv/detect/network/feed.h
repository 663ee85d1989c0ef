#pragma once

#include "dsv/detect/network/layouts.h"
#include "dsv/image/rgb_image.h"
#include "dsv/labels/box.h"

namespace dsv::network {

// Turns frames into a network's inputs, and its boxes back into the frame's.
class Feed {
 public:
  // `declared` are the graph's inputs. The sides that they leave open are those of `size`; if that
  // is empty, the frame's, rounded to a multiple of 32 and no less than `least_side`.
  Feed(Tensors declared, Size size, int least_side);

  void follow(const Conventions& conventions);

  const Tensors& inputs_for(const RgbImage& frame, int threads);
  // These refer to the latest frame.
  Size size() const { return size_; }
  Boxes in_frame(Boxes boxes) const;

 private:
  enum class Letterbox { kNone, kCorner, kCenter };

  void place(Size frame);
  void fill_picture(Tensor& input, const RgbImage& scaled) const;

  Tensors declared_;
  size_t picture_ = 0;  // Its index among the inputs.
  bool channels_last_ = false;
  Size fixed_;  // 0 for a side that follows the frame.
  int least_side_;

  Letterbox letterbox_ = Letterbox::kNone;
  bool reversed_ = false;
  std::array<std::array<float, 256>, 3> normalised_{};  // By the network's channel, and level.

  Size frame_;
  Size size_;
  Size content_;  // The part of the input that the frame covers, at `left_` and `top_`.
  int left_ = 0;
  int top_ = 0;
  RgbImage scaled_;
  Tensors inputs_;
};

}  // namespace dsv::network
