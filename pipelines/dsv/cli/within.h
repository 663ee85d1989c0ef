#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "dsv/support/text.h"

namespace dsv {

// CLI::Range lets NaN through.
inline CLI::Validator within(double lowest, double highest) {
  const std::string range = fmt::format("from {} to {}", lowest, highest);
  return {[=](const std::string& text) {
            const double value = parse_number(text).value_or(NAN);
            return value >= lowest && value <= highest
                       ? ""
                       : fmt::format("{} is not a number {}", text, range);
          },
          ""};
}

}  // namespace dsv
