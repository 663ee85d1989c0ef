#include "dsv/detect/trained/model_file.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "dsv/support/error.h"
#include "dsv/support/files.h"
#include "dsv/support/text.h"

namespace dsv::trained {
namespace {

constexpr std::string_view kMagic = "dsv-model ";
constexpr int kFormat = 1;
constexpr size_t kMaxHeaderBytes = 64;
constexpr size_t kChecksumBytes = 64;
constexpr size_t kMaxMegabytes = 1;

template <class Unsigned>
void put(std::string& bytes, Unsigned value) {
  for (size_t i = 0; i < sizeof value; ++i) bytes += static_cast<char>(value >> (8 * i));
}

template <class Unsigned>
Unsigned take(std::string_view& bytes) {
  Unsigned value = 0;
  for (size_t i = 0; i < sizeof value; ++i) {
    value |= Unsigned{static_cast<uint8_t>(bytes[i])} << (8 * i);
  }
  bytes.remove_prefix(sizeof value);
  return value;
}

// Gives the header's length.
size_t check_header(const Schema& schema, std::string_view bytes, const std::string& name) {
  const size_t end = bytes.substr(0, kMaxHeaderBytes).find('\n');
  const auto words = split(bytes.substr(0, std::min(end, kMaxHeaderBytes)), ' ');
  const int format = words.size() == 3 ? parse_integer(words[1]).value_or(0) : 0;
  if (!bytes.starts_with(kMagic) || end == std::string_view::npos || format <= 0) {
    throw Error("{} is not a model that `dsv train {}` wrote", name, schema.detector);
  }
  if (format != kFormat) {
    throw Error("{} is a model in format {}, and this version of dsv reads format {}", name, format,
                kFormat);
  }
  if (words[2] != schema.detector) {
    throw Error("{} is a model for the detector {}, not for {}", name,
                one_line(valid_utf8(words[2])), schema.detector);
  }
  return end + 1;
}

std::vector<Filter> decode(const Schema& schema, std::string_view bytes, const std::string& name) {
  const size_t header = check_header(schema, bytes, name);
  size_t content = header;
  for (const FilterShape& shape : schema.filters) {
    content += 2 * sizeof(float) + shape.length * sizeof(int16_t);
  }
  if (bytes.size() < content + kChecksumBytes) {
    throw Error("{} is truncated: it has {} of {} bytes", name, bytes.size(),
                content + kChecksumBytes);
  }
  if (bytes.substr(content) != sha256_of_text(bytes.substr(0, content))) {
    throw Error("{} is damaged: its checksum does not match", name);
  }

  bytes.remove_prefix(header);
  std::vector<Filter> filters;
  for (const FilterShape& shape : schema.filters) {
    Filter& filter = filters.emplace_back();
    filter.scale = std::bit_cast<float>(take<uint32_t>(bytes));
    filter.bias = std::bit_cast<float>(take<uint32_t>(bytes));
    filter.weights.resize(shape.length);
    for (int16_t& weight : filter.weights) weight = static_cast<int16_t>(take<uint16_t>(bytes));
    const auto too_large = [&](int weight) { return std::abs(weight) > shape.max_weight; };
    if (!(filter.scale > 0 && filter.scale <= 1e6F && std::isfinite(filter.bias)) ||
        std::ranges::any_of(filter.weights, too_large)) {
      throw Error("{} is damaged: filter {} has a value out of range", name, filters.size());
    }
  }
  return filters;
}

}  // namespace

std::vector<float> Filter::real_weights() const {
  std::vector<float> real(weights.size());
  std::ranges::transform(weights, real.begin(),
                         [&](int16_t weight) { return scale * static_cast<float>(weight); });
  return real;
}

Filter quantise(std::span<const double> weights, double bias, FilterShape shape) {
  double largest = 1e-20;
  for (const double weight : weights) largest = std::max(largest, std::abs(weight));
  const double scale = largest / shape.max_weight;
  Filter filter{.scale = static_cast<float>(scale), .bias = static_cast<float>(bias)};
  for (const double weight : weights) {
    filter.weights.push_back(static_cast<int16_t>(std::lrint(weight / scale)));
  }
  return filter;
}

std::string encode(const Schema& schema, std::span<const Filter> filters) {
  std::string bytes = fmt::format("{}{} {}\n", kMagic, kFormat, schema.detector);
  for (const Filter& filter : filters) {
    put(bytes, std::bit_cast<uint32_t>(filter.scale));
    put(bytes, std::bit_cast<uint32_t>(filter.bias));
    for (const int16_t weight : filter.weights) put(bytes, static_cast<uint16_t>(weight));
  }
  return bytes + sha256_of_text(bytes);
}

std::vector<Filter> load(const Schema& schema, const std::string& path, std::string_view built_in) {
  return path.empty() ? decode(schema, built_in, "the built-in model")
                      : decode(schema, read_file(path, kMaxMegabytes), path);
}

}  // namespace dsv::trained
