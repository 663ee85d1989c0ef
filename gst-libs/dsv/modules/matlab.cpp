#include "dsv/modules/matlab.h"

#include <matio.h>

#include <array>
#include <fstream>
#include <span>

#include "dsv/support/error.h"
#include "dsv/support/module.h"

namespace dsv {
namespace {

constexpr int kMaxDepth = 32;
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
    case MAT_T_INT8:
      return widen<int8_t>(value, count);
    case MAT_T_INT16:
      return widen<int16_t>(value, count);
    case MAT_T_UINT64:
      return widen<uint64_t>(value, count);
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

MatNode convert(matvar_t* value, int depth);

MatNode convert_struct(matvar_t* value, size_t element, int depth) {
  MatNode node{MatNode::Kind::kStruct, 1, 1};
  const std::span names(Mat_VarGetStructFieldnames(value), Mat_VarGetNumberOfFields(value));
  for (size_t field = 0; field < names.size(); ++field) {
    if (names[field] != nullptr)
      node.fields[names[field]] =
          convert(Mat_VarGetStructFieldByIndex(value, field, element), depth + 1);
  }
  return node;
}

MatNode convert(matvar_t* value, int depth) {
  if (depth > kMaxDepth) throw Error("it is nested more than {} deep", kMaxDepth);
  if (value == nullptr || value->rank <= 0 || value->dims == nullptr) return {};
  MatNode node{.count = 1, .rows = value->dims[0]};
  for (const size_t side : std::span(value->dims, value->rank)) node.count *= side;
  if (node.count == 0 || value->data == nullptr || value->isComplex != 0) return node;

  if (value->class_type == MAT_C_STRUCT && node.count == 1) return convert_struct(value, 0, depth);
  if (value->class_type == MAT_C_STRUCT || value->class_type == MAT_C_CELL) {
    node.kind = MatNode::Kind::kList;
    for (size_t i = 0; i < std::min(node.count, value->nbytes / sizeof(void*)); ++i) {
      node.items.push_back(value->class_type == MAT_C_STRUCT
                               ? convert_struct(value, i, depth)
                               : convert(Mat_VarGetCell(value, static_cast<int>(i)), depth + 1));
    }
  } else if (value->class_type == MAT_C_CHAR ||
             (value->class_type >= MAT_C_DOUBLE && value->class_type <= MAT_C_UINT64)) {
    node.kind = value->class_type == MAT_C_CHAR ? MatNode::Kind::kText : MatNode::Kind::kNumbers;
    node.numbers = widen(*value, node.count);
  }
  return node;
}

}  // namespace

DSV_MODULE_ENTRY void dsv_read_mat(const fs::path& path, const std::string& variable,
                                   MatNode& value) {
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
  const Owned<matvar_t, Mat_VarFree> stored(Mat_VarRead(file.get(), variable.c_str()));
  if (damaged) throw Error("it is damaged");
  if (!stored) throw Error("it has no whole variable \"{}\"", variable);
  value = convert(stored.get(), 0);
}

}  // namespace dsv
