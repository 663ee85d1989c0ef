#pragma once

#include <string>
#include <vector>

#include "dsv/image/size.h"
#include "dsv/modules/matlab.h"

namespace dsv {

// A view of a value in a MATLAB file. Each accessor throws, naming the value, if it is of another
// kind.
class MatValue {
 public:
  MatValue(const MatNode& node, std::string name) : node_(&node), name_(std::move(name)) {}

  size_t count() const { return node_->count; }
  int rows() const { return static_cast<int>(node_->rows); }
  // An element of a cell array or of a struct array, from 0.
  MatValue at(size_t index) const;
  bool has(const char* field) const { return node_->fields.contains(field); }
  MatValue operator[](const char* field) const;

  // Finite, column by column. With a count, there have to be just so many.
  std::vector<double> numbers() const;
  std::vector<double> numbers(size_t wanted) const;
  std::vector<int> integers(size_t wanted, int lowest, int highest) const;
  double number(double lowest = -1e30, double highest = 1e30) const;
  int integer(int lowest, int highest) const { return integers(1, lowest, highest).front(); }
  // Stored as height, then width.
  Size size(int lowest, int highest) const;
  std::string text() const;

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  const MatNode* node_;
  std::string name_;
};

MatNode read_mat_variable(const fs::path& path, const std::string& variable);

// Gives `parse` the file's variable, and puts the file's name and its expected `kind` in errors.
template <class Parse>
auto read_mat_model(const fs::path& path, const std::string& variable, std::string_view kind,
                    const Parse& parse) {
  try {
    const MatNode whole = read_mat_variable(path, variable);
    return parse(MatValue(whole, variable));
  } catch (const Error& error) {
    throw Error("cannot use {} as {}: {}", path.string(), kind, error.what());
  }
}

}  // namespace dsv
