#pragma once

#include <vector>

#include "dsv/image/aligned_array.h"
#include "dsv/image/frame.h"

namespace dsv {

// The rows of a frame that share one row of chroma, unpacked so that kernels see every layout
// alike: as padded arrays with one sample for each chroma block.
class Band {
 public:
  explicit Band(const Frame& frame);

  // Bands in the frame, and samples in each array.
  int count() const { return count_; }
  int length() const { return length_; }

  void load(int index);
  void fill(uint8_t value);
  void store(int index) const;

  // For luma, (x, y) picks the pixel within each chroma block.
  uint8_t* samples(int component, int x = 0, int y = 0) const;

 private:
  // A row of one plane. Its bytes are dealt in turn to `ways` arrays.
  struct Row {
    int plane;
    int y_in_band;
    int rows_per_band;
    int ways;
    int bytes;
    uint8_t* arrays;
  };

  Frame frame_;
  int count_;
  int length_;
  size_t pitch_;
  AlignedArray<uint8_t> storage_;
  std::vector<Row> rows_;
};

// Deals `bytes` bytes in turn to 1 to 4 padded arrays, `pitch` apart; and gathers them again.
void split_row(const uint8_t* row, int bytes, int ways, uint8_t* arrays, size_t pitch);
void merge_row(const uint8_t* arrays, size_t pitch, int ways, int bytes, uint8_t* row);

}  // namespace dsv
