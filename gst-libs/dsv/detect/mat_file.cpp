#include "dsv/detect/mat_file.h"

#include <matio.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <span>

namespace dsv {
namespace {

constexpr uintmax_t kMaxMegabytes = 256;

// matio reports damage only to its log, and may still return what it read up to there.
thread_local bool damaged = false;
void note_damage(int level, char* /*message*/) {
  damaged |= (level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL)) != 0;
}

// matio does not notice a cut within the last array. In version 5, each variable gives its length.
bool ends_within_a_variable(const fs::path& path, uintmax_t bytes) {
  constexpr uintmax_t kHeaderBytes = 128;
  std::ifstream file(path, std::ios::binary);
  uintmax_t end = kHeaderBytes;
  for (std::array<uint32_t, 2> type_and_length{}; end < bytes;
       end += sizeof type_and_length + type_and_length[1])
    file.seekg(static_cast<std::streamoff>(end))
        .read(reinterpret_cast<char*>(&type_and_length), sizeof type_and_length);
  return end > bytes;
}

template <class Stored>
std::vector<double> widen(const matvar_t& value, size_t count) {
  if (value.data == nullptr || value.nbytes < count * sizeof(Stored)) return {};
  const std::span stored(static_cast<const Stored*>(value.data), count);
  return {stored.begin(), stored.end()};
}

std::vector<double> widen(const matvar_t& value, size_t count) {
  switch (value.data_type) {
    case MAT_T_DOUBLE:
      return widen<double>(value, count);
    case MAT_T_SINGLE:
      return widen<float>(value, count);
    case MAT_T_INT32:
      return widen<int32_t>(value, count);
    case MAT_T_UINT32:
      return widen<uint32_t>(value, count);
    case MAT_T_INT64:
      return widen<int64_t>(value, count);
    case MAT_T_UINT16:
    case MAT_T_UTF16:
      return widen<uint16_t>(value, count);
    case MAT_T_UINT8:
    case MAT_T_UTF8:
      return widen<uint8_t>(value, count);
    default:
      return {};
  }
}

}  // namespace

MatValue MatValue::read(const fs::path& path, const std::string& variable) {
  std::error_code failure;
  const uintmax_t bytes = fs::file_size(path, failure);
  if (failure) throw Error("{}", failure.message());
  if (bytes > kMaxMegabytes << 20) throw Error("it is over the limit of {} MB", kMaxMegabytes);
  [[maybe_unused]] static const int kLogging = Mat_LogInitFunc("dsv", note_damage);
  damaged = false;
  const Owned<mat_t, Mat_Close> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  if (!file) throw Error("it is not a MATLAB file");
  if (Mat_GetVersion(file.get()) == MAT_FT_MAT5 && ends_within_a_variable(path, bytes))
    throw Error("it is cut short");
  std::shared_ptr<matvar_t> value(Mat_VarRead(file.get(), variable.c_str()), Mat_VarFree);
  if (damaged) throw Error("it is damaged");
  if (!value) throw Error("it has no whole variable \"{}\"", variable);
  return {std::move(value), variable};
}

void MatValue::refuse(std::string_view reason) const { throw Error("{} {}", name_, reason); }

MatValue MatValue::child(matvar_t* value, std::string name) const {
  if (value == nullptr) throw Error("{} is missing", name);
  return {{value_, value}, std::move(name)};
}

size_t MatValue::count() const {
  if (!whole_) return 1;
  if (value_->rank <= 0 || value_->dims == nullptr) return 0;
  size_t product = 1;
  for (const size_t side : std::span(value_->dims, value_->rank)) product *= side;
  return product;
}

int MatValue::rows() const { return count() == 0 ? 0 : static_cast<int>(value_->dims[0]); }

MatValue MatValue::at(size_t index) const {
  if (index >= count() || value_->data == nullptr)
    refuse(fmt::format("has no element {}", index + 1));
  std::string name = fmt::format("{}({})", name_, index + 1);
  if (value_->class_type == MAT_C_STRUCT) return {value_, std::move(name), element_ + index, false};
  if (value_->class_type != MAT_C_CELL) refuse("is not an array of cells or structs");
  return child(Mat_VarGetCell(value_.get(), static_cast<int>(index)), std::move(name));
}

bool MatValue::has(const char* field) const {
  return value_->class_type == MAT_C_STRUCT && count() > 0 && value_->data != nullptr &&
         Mat_VarGetStructFieldByName(value_.get(), field, element_) != nullptr;
}

MatValue MatValue::operator[](const char* field) const {
  return child(has(field) ? Mat_VarGetStructFieldByName(value_.get(), field, element_) : nullptr,
               fmt::format("{}.{}", name_, field));
}

std::vector<double> MatValue::numbers() const {
  const bool plain = value_->class_type >= MAT_C_DOUBLE && value_->class_type <= MAT_C_UINT64 &&
                     value_->isComplex == 0;
  std::vector<double> values = plain ? widen(*value_, count()) : std::vector<double>();
  const auto fits_a_float = [](double value) { return std::abs(value) < 1e30; };
  if (values.size() != count() || !std::ranges::all_of(values, fits_a_float))
    refuse("does not hold finite numbers");
  return values;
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
  if (value_->class_type != MAT_C_CHAR) refuse("is not text");
  std::string letters;
  for (const double code : widen(*value_, count()))
    letters += code >= ' ' && code <= '~' ? static_cast<char>(code) : '?';
  return letters;
}

}  // namespace dsv
