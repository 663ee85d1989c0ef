// Histograms of local binary patterns over the same squares as HOG's blocks, a row at a time.
//
// Nothing is scattered. A byte shuffle turns each pixel's bin into a vote for two bins, one in
// each half of a byte, and eight rows of votes add up without a carry.

// Highway includes this once for each target.
#if defined(DSV_DETECT_HOGLBP_PATTERNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_DETECT_HOGLBP_PATTERNS_INL_H
#undef DSV_DETECT_HOGLBP_PATTERNS_INL_H
#else
#define DSV_DETECT_HOGLBP_PATTERNS_INL_H
#endif

#include "dsv/detect/grey-inl.h"
#include "dsv/detect/hoglbp/model.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

class PatternRows {
  static constexpr int kCell = hog::kCell;
  static constexpr int kPatternBins = hoglbp::kPatternBins;
  static constexpr int kGreyRows = 32;  // BlockRows runs 17 rows ahead at the start.
  static constexpr int kMargin = kVectorBytes;
  static constexpr hn::ScalableTag<int16_t> kShorts{};
  static constexpr hn::ScalableTag<uint8_t> kBytes{};
  static constexpr hn::ScalableTag<int32_t> kInts{};
  static constexpr int kByteLanes = hn::MaxLanes(kBytes);
  using Shorts = hn::Vec<decltype(kShorts)>;
  using Bytes = hn::Vec<decltype(kBytes)>;

 public:
  // A ring of the level's latest rows, which BlockRows fills.
  struct Grey {
    int16_t* ring;
    ptrdiff_t pitch;

    int16_t* row(int y) const { return ring + (y & (kGreyRows - 1)) * pitch + kMargin; }
    HWY_INLINE void operator()(int x, int y, const Floats (&rgb)[3]) const {
      constexpr hn::Rebind<int16_t, decltype(kFloats)> kHalf;
      const auto levels = hn::NearestInt(grey_level(rgb[0], rgb[1], rgb[2]));
      hn::Store(hn::DemoteTo(kHalf, levels), kHalf, row(y) + x);
    }
  };

  explicit PatternRows(Size level)
      : level_(level),
        grey_pitch_(round_up(level.width, 2 * kVectorBytes) + 3 * kMargin),
        grey_(grey_pitch_ * kGreyRows),
        codes_(grey_pitch_ * kCell) {}

  Grey grey() const { return {grey_.data(), grey_pitch_}; }

  // Follows each BlockRows::next(), and gives its features in the same manner.
  const float* next(ptrdiff_t pitch) {
    if (cell_rows_ == 0) {
      counts_.reserve(2 * pitch * kPatternBins);
      features_.reserve(pitch * kPatternBins);
      add_cell_row(pitch);
    }
    add_cell_row(pitch);
    const int blocks = level_.width / kCell - 1;
    for (int bin = 0; bin < kPatternBins; ++bin) {
      const int32_t* const even = counts_.data() + bin * pitch;
      const int32_t* const odd = even + kPatternBins * pitch;
      float* const features = features_.data() + bin * pitch;
      for (int x = 0; x < blocks; x += kFloatLanes) {
        const auto count = hn::Load(kInts, even + x) + hn::LoadU(kInts, even + x + 1) +
                           hn::Load(kInts, odd + x) + hn::LoadU(kInts, odd + x + 1);
        const Floats share = hn::ConvertTo(kFloats, count) * floats(1.0F / (4 * kCell * kCell));
        hn::Store(hn::Sqrt(share), kFloats, features + x);
      }
    }
    return features_.data();
  }

 private:
  // Mirrored at the level's edges, as HOG's pixels are.
  const int16_t* grey_row(int y) const {
    int16_t* const row = grey().row(y >= level_.height ? level_.height - 2 : std::abs(y));
    row[-1] = row[1];
    row[level_.width] = row[level_.width - 2];
    return row;
  }

  void add_cell_row(ptrdiff_t pitch) {
    const int top = kCell * cell_rows_;
    const int width = level_.width / kCell * kCell;
    const int16_t* rows[kCell + 2];
    for (int i = 0; i < kCell + 2; ++i) rows[i] = grey_row(top - 1 + i);
    for (int y = 0; y < kCell; ++y) {
      encode_row(rows[y], rows[y + 1], rows[y + 2], width, codes_.data() + y * grey_pitch_);
    }
    int32_t* const counts = counts_.data() + cell_rows_++ % 2 * kPatternBins * pitch;
    for (int x = 0; x < width; x += 2 * kByteLanes) {
      count_cells(codes_.data() + x, grey_pitch_, counts + x / kCell, pitch);
    }
  }

  // Bit i is set where neighbour i is at least as bright as the pixel.
  static void encode_row(const int16_t* above, const int16_t* row, const int16_t* below, int width,
                         uint8_t* codes) {
    constexpr hn::Rebind<uint8_t, decltype(kShorts)> kHalf;
    for (int x = 0; x < width; x += kByteLanes / 2) {
      const Shorts centre = hn::Load(kShorts, row + x);
      const auto rise = [&](const int16_t* at)
                            HWY_ATTR { return hn::LoadU(kShorts, at + x) - centre; };
      const Shorts sides[] = {rise(row + 1), rise(below), rise(row - 1), rise(above)};
      const Shorts corners[] = {rise(below + 1), rise(below - 1), rise(above - 1), rise(above + 1)};
      // On the unit circle, the two sides weigh sqrt(2) - 1 times as much as the corner. This
      // fraction gives the true sign for all 8-bit pixels.
      const Shorts side_weight = hn::Set(kShorts, 27146);
      Shorts darker = hn::Zero(kShorts);
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) {
        const Shorts diagonal =
            corners[i] + hn::MulHigh(sides[i] + sides[(i + 1) % 4], side_weight);
        darker = hn::OrAnd(darker, hn::BroadcastSignBit(sides[i]), hn::Set(kShorts, 1 << (2 * i)));
        darker = hn::OrAnd(darker, hn::BroadcastSignBit(diagonal), hn::Set(kShorts, 2 << (2 * i)));
      }
      hn::Store(hn::Not(hn::DemoteTo(kHalf, darker)), kHalf, codes + x);
    }
  }

  static HWY_INLINE Bytes bytes(int value) { return hn::Set(kBytes, static_cast<uint8_t>(value)); }
  static HWY_INLINE Bytes look_up(const uint8_t (&table)[16], Bytes index) {
    return hn::TableLookupBytesOr0(hn::LoadDup128(kBytes, table), index);
  }
  static HWY_INLINE Bytes low_half(Bytes both) { return hn::And(both, bytes(15)); }
  static HWY_INLINE Bytes high_half(Bytes both) { return hn::ShiftRight<4>(both); }

  static HWY_INLINE Bytes bins_of(Bytes codes) {
    // Eight for each one. A run of ones counts 64 and its first neighbour; two make 128 or more.
    alignas(16) static constexpr uint8_t kOnes[16] = {0, 8,  8,  16, 8,  16, 16, 24,
                                                      8, 16, 16, 24, 16, 24, 24, 32};
    alignas(16) static constexpr uint8_t kLowRuns[16] = {0,  64,  65,  128, 66,  128, 128, 128,
                                                         67, 128, 128, 128, 128, 128, 128, 128};
    alignas(16) static constexpr uint8_t kHighRuns[16] = {0,  68,  69,  128, 70,  128, 128, 128,
                                                          71, 128, 128, 128, 128, 128, 128, 128};
    const Bytes starts = hn::AndNot(hn::Or(codes + codes, hn::ShiftRight<7>(codes)), codes);
    const Bytes ones = look_up(kOnes, low_half(codes)) + look_up(kOnes, high_half(codes));
    const Bytes runs = hn::SaturatedAdd(look_up(kLowRuns, low_half(starts)),
                                        look_up(kHighRuns, high_half(starts)));
    const Bytes uniform = runs + ones - bytes(72);
    const Bytes with_runs = hn::IfThenElse(hn::TestBit(runs, bytes(128)), bytes(58), uniform);
    return hn::IfThenElse(runs == bytes(0), bytes(56) + hn::And(codes, bytes(1)), with_runs);
  }

  // Counts one vector of cells, which is two vectors of pixels wide.
  static HWY_INLINE void count_cells(const uint8_t* codes, ptrdiff_t code_pitch, int32_t* counts,
                                     ptrdiff_t pitch) {
    alignas(16) static constexpr uint8_t kVotes[8][16] = {
        {1, 16},
        {0, 0, 1, 16},
        {0, 0, 0, 0, 1, 16},
        {0, 0, 0, 0, 0, 0, 1, 16},
        {0, 0, 0, 0, 0, 0, 0, 0, 1, 16},
        {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 16},
        {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 16},
        {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 16}};
    Bytes bins[2 * kCell];
    for (int i = 0; i < 2 * kCell; ++i) {
      bins[i] = bins_of(hn::Load(kBytes, codes + i % kCell * code_pitch + i / kCell * kByteLanes));
    }
    for (int group = 0; group < kPatternBins; group += 16) {
      // A bin outside these 16 gets its top bit set, and so looks up zero.
      Bytes indices[2 * kCell];
      HWY_UNROLL(16)
      for (int i = 0; i < 2 * kCell; ++i) {
        indices[i] = hn::And(hn::SaturatedAdd(bins[i] - bytes(group), bytes(0x70)), bytes(0x8F));
      }
      for (int bin = group; bin < std::min(group + 16, kPatternBins); bin += 2) {
        Bytes votes[] = {bytes(0), bytes(0)};
        HWY_UNROLL(16)
        for (int i = 0; i < 2 * kCell; ++i) {
          votes[i / kCell] += look_up(kVotes[(bin - group) / 2], indices[i]);
        }
        const auto by_cell = [](Bytes left, Bytes right) HWY_ATTR {
          return hn::ConcatEven(kInts, hn::BitCast(kInts, hn::SumsOf8(right)),
                                hn::BitCast(kInts, hn::SumsOf8(left)));
        };
        const auto low = by_cell(low_half(votes[0]), low_half(votes[1]));
        hn::Store(low, kInts, counts + bin * pitch);
        if (bin + 1 == kPatternBins) break;
        hn::Store(hn::ShiftRight<4>(by_cell(votes[0], votes[1]) - low), kInts,
                  counts + (bin + 1) * pitch);
      }
    }
  }

  Size level_;
  ptrdiff_t grey_pitch_;
  AlignedArray<int16_t> grey_;
  AlignedArray<uint8_t> codes_;
  AlignedArray<int32_t> counts_;  // Of the last even and the last odd row of cells.
  AlignedArray<float> features_;
  int cell_rows_ = 0;
};

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
