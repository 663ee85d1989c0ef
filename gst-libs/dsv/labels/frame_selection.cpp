#include "dsv/labels/frame_selection.h"

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {

FrameSelection FrameSelection::parse(std::string_view range, int every) {
  const auto ends = split(range, ':');
  const auto number = [](std::string_view text, int if_empty) {
    return trim(text).empty() ? if_empty : parse_integer(trim(text)).value_or(0);
  };
  const FrameSelection selection{.first = ends.size() == 2 ? number(ends.front(), 1) : 1,
                                 .last = number(ends.back(), kEndless),
                                 .every = every};
  if (ends.size() > 2 || selection.first < 1 || selection.last < selection.first) {
    throw Error("frames is \"{}\", but takes N or A:B, counted from 1, with A no more than B",
                range);
  }
  return selection;
}

std::string FrameSelection::range_text() const {
  return last == kEndless ? fmt::format("{}:", first) : fmt::format("{}:{}", first, last);
}

}  // namespace dsv
