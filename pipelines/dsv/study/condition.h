#pragma once

#include <memory>

#include "study/recipe.h"
#include "study/sequence.h"

namespace dsv {

// One version of a sequence, the reference or a level of an axis, as some methods get it.
struct Condition {
  const Sequence* sequence;
  std::shared_ptr<const Sampling> frames;
  const Axis* axis = nullptr;
  size_t chain = 0;
  double level = 0;
  std::vector<Step> steps;

  std::string name() const;
  bool encodes() const;
  // The frames that have to be decoded.
  FrameSelection decoded() const;
  // From decoded frames to the examined ones, distorted, each with its clean picture.
  Launch distort() const;
};

// Every so many of the frames that are left by keeping one in `kept`, in source frames.
inline int one_in_both(int every, int kept) {
  return static_cast<int>(std::min<int64_t>(int64_t{every} * kept, kMaxFrameNumber));
}

// The reference first, then the recipe's order, for methods that look at one frame in `every`.
std::vector<Condition> conditions_of(const Sequence& sequence, const Recipe& recipe, int every);

}  // namespace dsv
