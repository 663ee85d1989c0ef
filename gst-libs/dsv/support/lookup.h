#pragma once

#include <string>
#include <string_view>

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {

template <class Table>
std::string names_in(const Table& table) {
  std::string names;
  for (const auto& row : table) names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  return names;
}

// The row of `table` with this `name`, in any case. If there is none, the error lists those that
// there are.
template <class Table>
const auto& find_by_name(const Table& table, std::string_view name, std::string_view what) {
  for (const auto& row : table) {
    if (row.name == lower_case(name)) return row;
  }
  throw Error("there is no {} \"{}\"; choose from: {}", what, name, names_in(table));
}

}  // namespace dsv
