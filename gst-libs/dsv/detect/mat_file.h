#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dsv/image/size.h"
#include "dsv/support/files.h"

struct matvar_t;

namespace dsv {

// A value in a MATLAB file. Each accessor throws, naming the value, if it is of another kind.
class MatValue {
 public:
  static MatValue read(const fs::path& path, const std::string& variable);

  size_t count() const;
  int rows() const;
  // An element of a cell array or of a struct array, from 0.
  MatValue at(size_t index) const;
  bool has(const char* field) const;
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
  MatValue(std::shared_ptr<matvar_t> value, std::string name, size_t element = 0, bool whole = true)
      : value_(std::move(value)), name_(std::move(name)), element_(element), whole_(whole) {}
  MatValue child(matvar_t* value, std::string name) const;

  std::shared_ptr<matvar_t> value_;  // Keeps the whole variable alive.
  std::string name_;
  size_t element_;  // Of a struct array, unless `whole_`.
  bool whole_;
};

// Gives `parse` the file's variable, and puts the file's name and its expected `kind` in errors.
template <class Parse>
auto read_mat_model(const fs::path& path, const std::string& variable, std::string_view kind,
                    const Parse& parse) {
  try {
    return parse(MatValue::read(path, variable));
  } catch (const Error& error) {
    throw Error("cannot use {} as {}: {}", path.string(), kind, error.what());
  }
}

}  // namespace dsv
