#include "dsv/detect/mat_file.h"

#include <algorithm>
#include <cmath>

#include "dsv/support/module.h"

namespace dsv {

MatNode read_mat_variable(const fs::path& path, const std::string& variable) {
  MatNode value;
  Module::require("matlab").entry<ReadMat>("dsv_read_mat")(path, variable, value);
  return value;
}

void MatValue::refuse(std::string_view reason) const { throw Error("{} {}", name_, reason); }

MatValue MatValue::at(size_t index) const {
  std::string name = fmt::format("{}({})", name_, index + 1);
  if (node_->kind == MatNode::Kind::kStruct && index == 0) return {*node_, std::move(name)};
  if (index >= node_->items.size()) refuse(fmt::format("has no element {}", index + 1));
  return {node_->items[index], std::move(name)};
}

MatValue MatValue::operator[](const char* field) const {
  if (!has(field)) throw Error("{}.{} is missing", name_, field);
  return {node_->fields.at(field), fmt::format("{}.{}", name_, field)};
}

std::vector<double> MatValue::numbers() const {
  const auto fits_a_float = [](double value) { return std::abs(value) < 1e30; };
  if (node_->kind == MatNode::Kind::kText || node_->numbers.size() != count() ||
      !std::ranges::all_of(node_->numbers, fits_a_float))
    refuse("does not hold finite numbers");
  return node_->numbers;
}

std::vector<double> MatValue::numbers(size_t wanted) const {
  if (count() != wanted) refuse(fmt::format("has {} values, not {}", count(), wanted));
  return numbers();
}

std::vector<int> MatValue::integers(size_t wanted, int lowest, int highest) const {
  std::vector<int> values;
  for (const double value : numbers(wanted)) {
    if (value < lowest || value > highest || value != std::floor(value)) {
      refuse(lowest == highest
                 ? fmt::format("is {}; only {} is supported", value, lowest)
                 : fmt::format("has {}, not a whole number from {} to {}", value, lowest, highest));
    }
    values.push_back(static_cast<int>(value));
  }
  return values;
}

double MatValue::number(double lowest, double highest) const {
  const double value = numbers(1).front();
  if (value < lowest || value > highest)
    refuse(fmt::format("is {}, not from {} to {}", value, lowest, highest));
  return value;
}

Size MatValue::size(int lowest, int highest) const {
  const std::vector<int> sides = integers(2, lowest, highest);
  return {sides[1], sides[0]};
}

std::string MatValue::text() const {
  if (node_->kind != MatNode::Kind::kText) refuse("is not text");
  std::string letters;
  for (const double code : node_->numbers)
    letters += code >= ' ' && code <= '~' ? static_cast<char>(code) : '?';
  return letters;
}

}  // namespace dsv
