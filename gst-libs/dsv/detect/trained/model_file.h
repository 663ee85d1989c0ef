// The files that `dsv train` writes. docs/training.md describes their format.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dsv::trained {

// Scores a descriptor as scale * (weights . descriptor) + bias.
struct Filter {
  std::vector<int16_t> weights;
  float scale = 1;
  float bias = 0;

  bool operator==(const Filter&) const = default;
  float score(int32_t sum) const { return scale * static_cast<float>(sum) + bias; }
  std::vector<float> real_weights() const;
};

struct FilterShape {
  size_t length;
  int max_weight = INT16_MAX;
};

// What one detector's files hold.
struct Schema {
  std::string_view detector;
  std::span<const FilterShape> filters;
};

// The largest weight in magnitude becomes `shape.max_weight`.
Filter quantise(std::span<const double> weights, double bias, FilterShape shape);

std::string encode(const Schema& schema, std::span<const Filter> filters);

// Reads the file at `path`, or the bytes `built_in` if the path is empty.
std::vector<Filter> load(const Schema& schema, const std::string& path, std::string_view built_in);

extern const std::string_view kBuiltInHoglbp;
extern const std::string_view kBuiltInC4;

}  // namespace dsv::trained
