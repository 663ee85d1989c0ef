#pragma once

#include <array>
#include <string>
#include <string_view>

#include "dsv/support/owned.h"
#include "dsv/support/text.h"

namespace dsv {

// For HTML and SVG, between tags or in a quoted attribute.
inline std::string escape(std::string_view text) {
  return take_string(g_markup_escape_text(valid_utf8(text).c_str(), -1));
}

// Colours that stay apart for colour-blind readers. Red is kept for the ideal detector.
inline std::string_view series_colour(size_t index) {
  static constexpr std::array<std::string_view, 9> kColours{"#0072b2", "#e69f00", "#009e73",
                                                            "#aa4499", "#332288", "#56b4e9",
                                                            "#999933", "#882255", "#555555"};
  return kColours[index % kColours.size()];
}

// So that series also stay apart when printed in grey.
inline std::string_view series_dashes(size_t index) {
  static constexpr std::array<std::string_view, 4> kDashes{"none", "7 3", "2 2", "8 2 2 2"};
  return kDashes[index % kDashes.size()];
}

}  // namespace dsv
