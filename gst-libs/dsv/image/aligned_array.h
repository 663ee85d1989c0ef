#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace dsv {

// No target's vector is longer, so padding a row by this many samples spares kernels a tail loop.
inline constexpr int kVectorBytes = 64;

// Zeroed, vector-aligned storage.
template <class T>
class AlignedArray {
 public:
  AlignedArray() = default;
  explicit AlignedArray(size_t count) { reserve(count); }

  // Loses the content if it has to grow.
  void reserve(size_t count) {
    if (count <= capacity_) return;
    items_ = hwy::AllocateAligned<T>(count);
    capacity_ = items_ ? count : 0;
    if (!items_) throw std::bad_alloc();
    std::fill_n(items_.get(), count, T{});
  }

  T* data() const { return items_.get(); }

 private:
  hwy::AlignedFreeUniquePtr<T[]> items_;
  size_t capacity_ = 0;
};

}  // namespace dsv
