#include "dsv/detect/network/feed.h"

#include "dsv/image/resize.h"
#include "dsv/support/lookup.h"

namespace dsv::network {
namespace {

constexpr int kMaxInputSide = 4096;
constexpr int kCoarsestStride = 32;
constexpr int kBorderLevel = 114;

// The other inputs that exports of DETR and RT-DETR have.
constexpr std::string_view kMask = "pixel_mask";
constexpr std::string_view kSizes = "orig_target_sizes";

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

std::array<double, 3> per_channel(std::string_view property, std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ','))
    numbers.push_back(parse_number(trim(part)).value_or(NAN));
  if (numbers.size() == 1) numbers.resize(3, double{numbers[0]});
  if (numbers.size() != 3 || !std::isfinite(numbers[0] + numbers[1] + numbers[2]))
    throw Error("{}={} is not one number, or three with commas between", property, text);
  return {numbers[0], numbers[1], numbers[2]};
}

}  // namespace

Feed::Feed(Tensors declared, Size size, int least_side)
    : declared_(std::move(declared)), least_side_(least_side), inputs_(declared_) {
  const auto is_picture = [](const Tensor& input) {
    return input.name != kMask && input.name != kSizes;
  };
  const auto require = [&](bool usable) {
    if (usable) return;
    throw Error("its inputs are {}; dsv feeds one picture, as [1, 3, H, W] or [1, H, W, 3]",
                describe(declared_));
  };
  require(std::ranges::count_if(declared_, is_picture) == 1);
  picture_ = std::ranges::find_if(declared_, is_picture) - declared_.begin();
  Shape shape = declared_[picture_].shape;
  if (shape.size() == 4 && shape[0] <= 1) shape.erase(shape.begin());
  require(shape.size() == 3 && std::ranges::max(shape) <= kMaxFrameSide);
  channels_last_ = shape[0] != 3 && shape[2] == 3;
  require(channels_last_ || shape[0] == 3 || shape[0] < 0);

  const auto side = [&](size_t axis, int wanted) {
    const auto own = static_cast<int>(shape[channels_last_ ? axis - 1 : axis]);
    if (own > 0 && wanted > 0 && own != wanted)
      throw Error("input-size={} differs from its fixed {}", size.text(), describe(declared_));
    return own > 0 ? own : wanted;
  };
  fixed_ = {side(2, size.width), side(1, size.height)};
}

void Feed::follow(const Conventions& conventions) {
  using Place = Choice<Letterbox>;
  static constexpr std::array kPlaces{Place{"none", Letterbox::kNone},
                                      Place{"corner", Letterbox::kCorner},
                                      Place{"center", Letterbox::kCenter}};
  static constexpr std::array kOrders{Choice<bool>{"rgb", false}, Choice<bool>{"bgr", true}};
  letterbox_ = find_by_name(kPlaces, conventions.letterbox, "letterbox").value;
  reversed_ = find_by_name(kOrders, conventions.channels, "order of channels").value;

  const auto mean = per_channel("mean", conventions.mean);
  const auto deviation = per_channel("std", conventions.deviation);
  if (std::ranges::min(deviation) < 1)
    throw Error(
        "std has to be 1 or more: levels run from 0 to 255, so multiply a mean and std for 0 to 1 "
        "by 255");
  // A graph that takes bytes normalises them itself.
  const bool bytes = declared_[picture_].integers;
  for (size_t channel = 0; channel < normalised_.size(); ++channel) {
    for (int level = 0; level < 256; ++level) {
      normalised_[channel][level] =
          static_cast<float>(bytes ? level : (level - mean[channel]) / deviation[channel]);
    }
  }
}

void Feed::place(Size frame) {
  const auto side = [&](int fixed, int own) {
    const int rounded = (own + kCoarsestStride / 2) / kCoarsestStride * kCoarsestStride;
    return fixed > 0 ? fixed : std::max(rounded, least_side_);
  };
  frame_ = frame;
  content_ = size_ = {side(fixed_.width, frame.width), side(fixed_.height, frame.height)};
  if (std::max(size_.width, size_.height) > kMaxInputSide) {
    throw Error("an input of {} is past the limit of {} a side; set a smaller input-size",
                size_.text(), kMaxInputSide);
  }
  if (letterbox_ != Letterbox::kNone) {
    const Size fitted =
        frame.divided_by(std::max(static_cast<double>(frame.width) / size_.width,
                                  static_cast<double>(frame.height) / size_.height));
    content_ = {std::max(fitted.width, 1), std::max(fitted.height, 1)};
  }
  const bool centred = letterbox_ == Letterbox::kCenter;
  left_ = centred ? (size_.width - content_.width) / 2 : 0;
  top_ = centred ? (size_.height - content_.height) / 2 : 0;
}

void Feed::fill_picture(Tensor& input, const RgbImage& scaled) const {
  input.shape =
      channels_last_ ? Shape{size_.height, size_.width, 3} : Shape{3, size_.height, size_.width};
  if (declared_[picture_].shape.size() == 4) input.shape.insert(input.shape.begin(), 1);
  input.values.resize(3 * size_.area());
  const int64_t step = channels_last_ ? 3 : 1;
  for (int channel = 0; channel < 3; ++channel) {
    const auto& normalised = normalised_[channel];
    float* const plane = input.values.data() + channel * (channels_last_ ? 1 : size_.area());
    if (content_ != size_) {
      for (int64_t i = 0; i < size_.area(); ++i) plane[i * step] = normalised[kBorderLevel];
    }
    for (int y = 0; y < content_.height; ++y) {
      const uint8_t* const from = scaled.row(reversed_ ? 2 - channel : channel, y);
      float* const to = plane + (int64_t{top_ + y} * size_.width + left_) * step;
      for (int x = 0; x < content_.width; ++x) to[x * step] = normalised[from[x]];
    }
  }
}

const Tensors& Feed::inputs_for(const RgbImage& frame, int threads) {
  place(frame.size());
  if (content_ != frame_) resize_bilinear(frame, content_, scaled_, threads);
  fill_picture(inputs_[picture_], content_ != frame_ ? scaled_ : frame);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    Tensor& input = inputs_[i];
    if (input.name == kSizes) {
      input.shape = {1, 2};
      input.values = {static_cast<float>(size_.width), static_cast<float>(size_.height)};
    } else if (input.name == kMask) {
      const Shape& own = declared_[i].shape;
      const auto side = [&](size_t axis, int otherwise) {
        return own.size() == 3 && own[axis] > 0 && own[axis] <= kMaxInputSide ? own[axis]
                                                                              : otherwise;
      };
      input.shape = {1, side(1, size_.height), side(2, size_.width)};
      input.values.assign(input.shape[1] * input.shape[2], 1);
    }
  }
  return inputs_;
}

Boxes Feed::in_frame(Boxes boxes) const {
  for (Box& box : boxes) {
    box.x -= static_cast<float>(left_);
    box.y -= static_cast<float>(top_);
  }
  // Others lie wholly on the border.
  const Box picture{0, 0, static_cast<float>(content_.width), static_cast<float>(content_.height)};
  std::erase_if(boxes, [&](const Box& box) { return intersection(box, picture) == 0; });
  return rescale(std::move(boxes), content_, frame_);
}

}  // namespace dsv::network
