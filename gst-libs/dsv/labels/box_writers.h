#pragma once

#include <span>
#include <string>
#include <string_view>

#include "dsv/labels/box.h"

namespace dsv {

// A file format for results, written as `opening`, each examined frame's text, then `closing`.
struct BoxWriter {
  std::string_view name;
  std::string_view opening;
  std::string_view separator;  // Between two frames that both have text.
  std::string_view closing;
  std::string (*frame_text)(int frame, Size size, const Boxes& boxes);
  // In a format whose lines stand for frames 1, 2, ...: the line of one that has no text.
  std::string_view no_text;
};

std::span<const BoxWriter> box_writers();

}  // namespace dsv
