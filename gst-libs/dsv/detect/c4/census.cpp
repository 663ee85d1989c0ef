// Each grey row is passed down the whole pyramid as soon as it exists, so that only a few rows of
// any level are ever in memory.

#include "dsv/detect/c4/census.h"

#include "dsv/support/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/c4/census.cpp"
#include <hwy/foreach_target.h>

#include "dsv/detect/grey-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace {

// No multiply-add is fused: a last bit can turn a code, and codes must not depend on the CPU.
HWY_INLINE Floats between(Floats first, Floats second, Floats share) {
  return first + (second - first) * share;
}

struct Tap {
  int first;
  float share;  // Of the next sample.
};

Tap locate(int index, int from, int to) {
  return {index * from / to, static_cast<float>(index * from % to) / static_cast<float>(to)};
}

// One vector of a reduced row. Each half is shuffled out of a load of its own.
struct alignas(4 * kFloatLanes) Pick {
  int32_t lanes[kFloatLanes];
  float shares[kFloatLanes];
  int starts[2];

  HWY_INLINE Floats samples(const float* row) const {
    const auto indices = hn::SetTableIndices(kFloats, lanes);
    return hn::IfThenElse(hn::FirstN(kFloats, kFloatLanes / 2),
                          hn::TableLookupLanes(hn::LoadU(kFloats, row + starts[0]), indices),
                          hn::TableLookupLanes(hn::LoadU(kFloats, row + starts[1]), indices));
  }
};

// One level's share of a band of the picture.
class LevelBand {
 public:
  // Makes the codes of rows `top` to `bottom` - 1, and feeds `smaller`, if there is one.
  LevelBand(const c4::CensusLevel& level, int top, int bottom, std::unique_ptr<LevelBand> smaller)
      : level_(level),
        width_(level.size.width),
        pitch_(round_up(width_, 16) + 48),
        top_(std::max(top, c4::kBorder)),
        bottom_(std::min(bottom, level.size.height - c4::kBorder)),
        next_(top_ - c4::kBorder),
        end_(bottom_ + c4::kBorder),
        rows_(pitch_ * (2 * kRing + 1)),
        smaller_(std::move(smaller)) {
    if (!smaller_) return;
    next_ = std::min(next_, tap_for(smaller_->next_).first);
    end_ = std::max(end_, tap_for(smaller_->end_ - 1).first + 2);
    plan_picks();
  }

  void read(const RgbImage& image) {
    constexpr hn::Rebind<uint8_t, decltype(kFloats)> kBytes;
    constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
    while (next_ < end_) {
      const uint8_t* const red = image.row(0, next_);
      const size_t pitch = image.pitch();
      float* const row = grey(next_);
      for (int x = 0, width = width_; x < width; x += kFloatLanes) {
        const auto channel = [&](int index) HWY_ATTR {
          return hn::ConvertTo(kFloats,
                               hn::PromoteTo(kInts, hn::LoadU(kBytes, red + index * pitch + x)));
        };
        hn::Store(grey_level(channel(0), channel(1), channel(2)), kFloats, row + x);
      }
      use_next_row();
    }
  }

 private:
  static constexpr int kRing = 3;

  float* stored_row(int index) const { return rows_.data() + index * pitch_ + 16; }
  float* grey(int y) const { return stored_row(y % kRing); }
  float* energy(int y) const { return stored_row(kRing + y % kRing); }
  Tap tap_for(int y) const { return locate(y, level_.size.height, smaller_->level_.size.height); }

  void plan_picks() {
    const int width = smaller_->width_;
    picks_.resize((width + kFloatLanes - 1) / kFloatLanes);
    for (int x = 0; x < round_up(width, kFloatLanes); ++x) {
      const Tap tap = locate(std::min(x, width - 1), width_, width);
      Pick& pick = picks_[x / kFloatLanes];
      const int lane = x % kFloatLanes;
      int& start = pick.starts[2 * lane / kFloatLanes];
      if (2 * lane % kFloatLanes == 0) start = tap.first;
      pick.lanes[lane] = tap.first - start;
      pick.shares[lane] = tap.share;
    }
  }

  void use_next_row() {
    const int y = next_++;
    if (y >= top_ && y - 1 <= bottom_) measure_energy(y - 1);
    if (y - 2 >= top_ && y - 2 < bottom_) encode(y - 2);
    if (!smaller_ || smaller_->next_ == smaller_->end_) return;
    if (const Tap tap = tap_for(smaller_->next_); tap.first + 1 == y) {
      reduce(tap, smaller_->grey(smaller_->next_));
      smaller_->use_next_row();
    }
  }

  void reduce(Tap tap, float* reduced) const {
    const float* const upper = grey(tap.first);
    const float* const lower = grey(tap.first + 1);
    float* const blended = stored_row(2 * kRing);
    for (int x = 0, width = width_; x < width; x += kFloatLanes) {
      hn::Store(
          between(hn::Load(kFloats, upper + x), hn::Load(kFloats, lower + x), floats(tap.share)),
          kFloats, blended + x);
    }
    for (const Pick& pick : picks_) {
      hn::Store(
          between(pick.samples(blended), pick.samples(blended + 1), hn::Load(kFloats, pick.shares)),
          kFloats, reduced);
      reduced += kFloatLanes;
    }
  }

  // Calls use(x, pixels) with the 3x3 pixels around each vector of `row`, in reading order.
  template <class Use>
  HWY_INLINE void for_neighbourhoods(const float* above, const float* row, const float* below,
                                     Use use) const {
    const float* const rows[] = {above, row, below};
    for (int x = 0, width = width_; x < width; x += kFloatLanes) {
      Floats pixels[9];
      HWY_UNROLL(9)
      for (int i = 0; i < 9; ++i) pixels[i] = hn::LoadU(kFloats, rows[i / 3] + x + i % 3 - 1);
      use(x, pixels);
    }
  }

  void measure_energy(int y) const {
    float* const row = energy(y);
    for_neighbourhoods(grey(y - 1), grey(y), grey(y + 1), [=](int x, const Floats(&p)[9]) HWY_ATTR {
      const Floats falling = p[8] - p[0];
      const Floats rising = p[2] - p[6];
      const Floats dx = (falling + rising) + (p[5] - p[3]) * floats(2);
      const Floats dy = (falling - rising) + (p[7] - p[1]) * floats(2);
      hn::Store(dx * dx + dy * dy, kFloats, row + x);
    });
  }

  void encode(int y) const {
    uint8_t* const row = level_.row(y);
    for_neighbourhoods(energy(y - 1), energy(y), energy(y + 1),
                       [=](int x, const Floats(&p)[9]) HWY_ATTR {
                         constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
                         constexpr hn::Rebind<uint8_t, decltype(kFloats)> kBytes;
                         auto code = hn::Zero(kWords);
                         HWY_UNROLL(8)
                         for (int i = 0; i < 8; ++i) {
                           const auto set = hn::RebindMask(kWords, p[4] <= p[i < 4 ? i : i + 1]);
                           code = hn::Or(code, hn::IfThenElseZero(set, hn::Set(kWords, 128U >> i)));
                         }
                         hn::StoreU(hn::TruncateTo(kBytes, code), kBytes, row + x);
                       });
  }

  const c4::CensusLevel& level_;
  int width_;
  ptrdiff_t pitch_;
  int top_, bottom_;
  int next_, end_;  // The grey rows still to come.
  AlignedArray<float> rows_;
  std::unique_ptr<LevelBand> smaller_;
  std::vector<Pick> picks_;
};

void census_kernel(const RgbImage& image, const std::vector<c4::CensusLevel>& levels, int band,
                   int bands) {
  std::unique_ptr<LevelBand> largest;
  for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
    const int rows = level->size.height;
    largest = std::make_unique<LevelBand>(*level, rows * band / bands, rows * (band + 1) / bands,
                                          std::move(largest));
  }
  largest->read(image);
}

}  // namespace
}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(census_kernel);

std::vector<Size> c4::pyramid(Size image) {
  std::vector<Size> levels;
  for (Size level = image; !window_grid(level).empty();
       level = {level.width * 4 / 5, level.height * 4 / 5}) {
    levels.push_back(level);
  }
  return levels;
}

void c4::take_census(const RgbImage& image, std::vector<CensusLevel>& levels, int threads) {
  const std::vector<Size> sizes = pyramid(image.size());
  levels.resize(sizes.size());
  if (levels.empty()) return;
  for (size_t i = 0; i < sizes.size(); ++i) {
    levels[i].size = sizes[i];
    levels[i].pitch = round_up(sizes[i].width, kVectorBytes) | kVectorBytes;
    levels[i].codes.reserve(levels[i].pitch * sizes[i].height);
  }
  // Bands overlap by some rows of the smallest level, so thinner ones would mostly repeat work.
  const int bands = std::min(threads, sizes.back().height / 8);
  parallel_for(bands, threads, [&](size_t band) {
    HWY_DYNAMIC_DISPATCH(census_kernel)(image, levels, static_cast<int>(band), bands);
  });
}

}  // namespace dsv
#endif
