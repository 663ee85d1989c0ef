#pragma once

#include "dsv/detect/network/layouts.h"
#include "dsv/labels/box.h"
#include "dsv/support/lookup.h"

namespace dsv::network {

// What a network's four numbers for a box mean.
class BoxFormat {
 public:
  // Such as "xyxy" for pixels, or "cxcywh-relative" for shares of the input.
  explicit BoxFormat(std::string_view name) : relative_(name.ends_with(kRelative)) {
    static constexpr std::array kOrders{
        Order{"xyxy",
              [](float left, float top, float right, float bottom) {
                return Box{left, top, right - left, bottom - top};
              }},
        Order{"yxyx",
              [](float top, float left, float bottom, float right) {
                return Box{left, top, right - left, bottom - top};
              }},
        Order{"xywh",
              [](float x, float y, float width, float height) {
                return Box{x, y, width, height};
              }},
        Order{"cxcywh", [](float x, float y, float width, float height) {
                return Box{x - width / 2, y - height / 2, width, height};
              }}};
    if (relative_) name.remove_suffix(kRelative.size());
    order_ = &find_by_name(kOrders, name, "box-format");
  }

  bool relative() const { return relative_; }

  // In the pixels of the input. Those with no area or no finite size are left out.
  Boxes boxes(const std::vector<Candidate>& candidates, Size input) const {
    Boxes found;
    for (const Candidate& candidate : candidates) {
      Box box = std::apply(order_->box, candidate.numbers);
      box.score = candidate.score;
      if (box.width > 0 && box.height > 0 && std::isfinite(box.right() + box.bottom()))
        found.push_back(box);
    }
    return relative_ ? rescale(std::move(found), {1, 1}, input) : found;
  }

 private:
  static constexpr std::string_view kRelative = "-relative";

  struct Order {
    std::string_view name;
    Box (*box)(float, float, float, float);
  };

  bool relative_;
  const Order* order_;
};

}  // namespace dsv::network
