#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace dsv {

// No standard distribution or shuffle: those differ between libraries.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  uint32_t bits() { return engine_(); }
  size_t below(size_t count) { return uint64_t{bits()} * count >> 32; }
  // From 0 up to 1.
  double share() { return bits() * 0x1p-32; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace dsv
