#include "dsv/track/tld/ferns.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/track/tld/ferns.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dsv::tld::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The leaf of a window at every pixel of a row. Though most have none, that takes fewer loads than
// picking out those that have.
void leaves_along(const uint8_t* row, const Ferns::Offsets& offsets, int width, uint16_t* leaves) {
  const hn::ScalableTag<uint8_t> bytes;
  const auto bits = [&](int x, size_t first, size_t end) HWY_ATTR {
    auto all = hn::Zero(bytes);
    HWY_UNROLL(8)
    for (size_t i = first; i < end; ++i) {
      const auto brighter = hn::Gt(hn::LoadU(bytes, row + x + offsets[2 * i]),
                                   hn::LoadU(bytes, row + x + offsets[2 * i + 1]));
      all = all + all - hn::VecFromMask(bytes, brighter);
    }
    return all;
  };
  constexpr int kHighBits = Ferns::kComparisons - 8;
  for (int x = 0; x < width; x += hn::MaxLanes(bytes)) {
    hn::StoreInterleaved2(bits(x, kHighBits, Ferns::kComparisons), bits(x, 0, kHighBits), bytes,
                          reinterpret_cast<uint8_t*>(leaves + x));
  }
}

}  // namespace dsv::tld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::tld {
namespace {

uint16_t leaf_at(const uint8_t* corner, const Ferns::Offsets& offsets) {
  int leaf = 0;
  HWY_UNROLL(13)
  for (size_t i = 0; i < offsets.size(); i += 2)
    leaf = 2 * leaf + (corner[offsets[i]] > corner[offsets[i + 1]]);
  return leaf;
}

struct Share {
  double x, y;
};

// Two places in a window, in one row or column. Nearer ones would differ by little but noise.
std::array<Share, 2> random_pair(Random& random) {
  constexpr double kLeastApart = 0.2;
  double first = 0;
  double second = 0;
  while (std::abs(first - second) < kLeastApart) {
    first = random.share();
    second = random.share();
  }
  const double line = random.share();
  if (random.below(2) == 0) return {{{first, line}, {second, line}}};
  return {{{line, first}, {line, second}}};
}

}  // namespace

HWY_EXPORT(leaves_along);

Ferns::Ferns(const Windows& windows, Size frame, Random& random)
    : pixels_(windows.scales().size()), offsets_(windows.scales().size()) {
  const auto pitch = static_cast<int>(GreyImage::pitch_for(frame.width));
  constexpr int kFernPixels = 2 * kComparisons;
  for (int index = 0; index < kFerns * kFernPixels;) {
    for (const Share share : random_pair(random)) {
      for (size_t scale = 0; scale < pixels_.size(); ++scale) {
        const Size size = windows.scales()[scale].size;
        const Pixel pixel{static_cast<int>(share.x * size.width),
                          static_cast<int>(share.y * size.height)};
        pixels_[scale].push_back(pixel);
        offsets_[scale][index / kFernPixels][index % kFernPixels] = pixel.y * pitch + pixel.x;
      }
      ++index;
    }
  }
}

Ferns::Leaves Ferns::leaves(const GreyImage& blurred, const Window& window) const {
  Leaves all{};
  for (int fern = 0; fern < kFerns; ++fern)
    all[fern] = leaf_at(blurred.row(window.y) + window.x, offsets_[window.scale][fern]);
  return all;
}

int Ferns::votes(const Leaves& leaves) const {
  int sum = 0;
  for (int fern = 0; fern < kFerns; ++fern) sum += votes_[fern * kLeaves + leaves[fern]];
  return sum;
}

void Ferns::scan(const GreyImage& blurred, const Windows& windows,
                 const std::function<void(const Response&)>& report) const {
  // No window can be ruled out before half of the ferns have voted.
  constexpr int kOpening = kFerns / 2;
  const ptrdiff_t pitch = blurred.pitch();
  const AlignedArray<uint16_t> storage(kOpening * pitch);
  uint16_t* const leaves = storage.data();
  const uint8_t* const votes = votes_.data();
  struct Running {
    int x, votes;
  };
  std::vector<Running> running(blurred.size().width);

  for (int scale = 0; scale < std::ssize(offsets_); ++scale) {
    const std::vector<int>& lefts = windows.scales()[scale].lefts;
    const int width = lefts.back() + 1;
    for (const int y : windows.scales()[scale].tops) {
      const uint8_t* const row = blurred.row(y);
      for (int fern = 0; fern < kOpening; ++fern) HWY_DYNAMIC_DISPATCH(leaves_along)
      (row, offsets_[scale][fern], width, leaves + fern * pitch);
      int count = 0;
      for (const int x : lefts) {
        int sum = 0;
        HWY_UNROLL(5)
        for (int fern = 0; fern < kOpening; ++fern)
          sum += votes[fern * kLeaves + leaves[fern * pitch + x]];
        running[count] = {x, sum};
        count += sum > 0 ? 1 : 0;
      }

      for (int fern = kOpening; fern < kFerns && count > 0; ++fern) {
        const Offsets& offsets = offsets_[scale][fern];
        const bool crowded = count * kVectorBytes > width;
        if (crowded) HWY_DYNAMIC_DISPATCH(leaves_along)(row, offsets, width, leaves);
        const int needed = kHalfOfVotes - (kFerns - 1 - fern) * kFullVote;
        for (auto [x, sum] : std::span(running).first(std::exchange(count, 0))) {
          sum += votes[fern * kLeaves + (crowded ? leaves[x] : leaf_at(row + x, offsets))];
          running[count] = {x, sum};
          count += sum > needed ? 1 : 0;
        }
      }
      for (const auto [x, sum] : std::span(running).first(count)) report({{scale, x, y}, sum});
    }
  }
}

void Ferns::learn(const std::vector<Example>& examples, int threshold) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& [leaves, positive] : examples) {
      if (positive ? votes(leaves) > threshold : votes(leaves) < kHalfOfVotes) continue;
      for (int fern = 0; fern < kFerns; ++fern) {
        const size_t leaf = fern * kLeaves + leaves[fern];
        Counts& counts = counts_[leaf];
        counts.positives += positive ? 1 : 0;
        ++counts.all;
        votes_[leaf] = (uint64_t{kFullVote} * counts.positives + counts.all / 2) / counts.all;
      }
    }
  }
}

}  // namespace dsv::tld
#endif
