#pragma once

#include <string>
#include <string_view>

#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv {

// The row of `table` with this `name`, in any case. If there is none, the error lists those that
// there are.
template <class Table>
const auto& find_by_name(const Table& table, std::string_view name, std::string_view what) {
  std::string known;
  for (const auto& row : table) {
    if (row.name == lower_case(name)) return row;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", row.name);
  }
  throw Error("there is no {} \"{}\"; choose from: {}", what, name, known);
}

}  // namespace dsv
