#pragma once

#include <map>
#include <string>
#include <string_view>

namespace dsv {

inline constexpr std::string_view kFragmentKind = "pipeline";
inline constexpr std::string_view kProgramKind = "exec";

// KIND or KIND:property=value,... For a fragment or a program, its text follows the properties.
struct Spec {
  explicit Spec(std::string_view text);

  // Removes a property, and returns its value; empty if it is not set.
  std::string take(const std::string& property);

  std::string kind;
  // Sorted, so that the order in a spec does not make a new cell.
  std::map<std::string, std::string> properties;
  std::string body;
};

std::string kind_of_spec(std::string_view text);

}  // namespace dsv
