// Correlation is nearly all of DPM's work, and two exact identities cut it by seven.
//
// Across: a tile is the sum of a part that its mirror image shares and a part that it negates.
// Each needs half the products, on sums or differences of mirrored features, and the two give
// both responses.
//
// Down: Toom and Cook's method evaluates rows as polynomials at kPoints points. One product at
// each point then gives a whole strip of rows.

#include "dsv/detect/dpm/responses.h"

#include <cmath>
#include <numbers>
#include <numeric>

#ifndef DSV_DPM_RESPONSES_ONCE
#define DSV_DPM_RESPONSES_ONCE
namespace dsv::dpm {
namespace {

constexpr int kPoints = 14;  // In pairs, p and -p. More would save little and lose precision.
constexpr int kPairs = kPoints / 2;
constexpr int kStripRows = kPoints - kTileSide + 1;
constexpr int kTerms = kFeatures * kTileSide / 2;  // In the shared part, and in the negated one.

// For each positive point. Its negative has the same values, with odd columns negated.
struct Transform {
  double points[kPairs]{};
  float from_rows[kPairs][kPoints]{};   // The coefficients of its Lagrange polynomial.
  float to_rows[kPairs][kStripRows]{};  // Its powers.

  Transform() {
    // Evenly spaced in angle, which keeps the rounding errors least.
    for (int i = 0; i < kPairs; ++i)
      points[i] = std::tan((i + 0.75) * std::numbers::pi / (kPoints + 1));
    for (int i = 0; i < kPairs; ++i) {
      std::array<double, kPoints> polynomial{1};
      for (int other = 0; other < kPoints; ++other) {
        if (other == i) continue;
        const double root = other < kPairs ? points[other] : -points[other - kPairs];
        for (int k = kPoints - 1; k >= 0; --k)
          polynomial[k] =
              ((k > 0 ? polynomial[k - 1] : 0) - root * polynomial[k]) / (points[i] - root);
      }
      std::ranges::copy(polynomial, from_rows[i]);
      for (int k = 0; k < kStripRows; ++k)
        to_rows[i][k] = static_cast<float>(std::pow(points[i], k));
    }
  }
};

const Transform& transform() {
  static const Transform kTransform;
  return kTransform;
}

// One strip of rows, for the tiles from `first_tile` to before `end_tile`.
struct Strip {
  std::array<PlaneRow, kPoints> features;  // From the first column that is read.
  std::array<PlaneRow, kStripRows> responses;
  int columns;
  const float* weights;  // By point, shared or negated part, term and tile.
  int tile_count;
  int first_tile;
  int end_tile;
  float* scratch;
};

constexpr int kWidestBlock = 3 * kVectorFloats;
constexpr int kEvaluatedPitch = kWidestBlock + kVectorFloats;
constexpr int kEvaluatedFloats = kPoints * kFeatures * kEvaluatedPitch;
constexpr int kFoldedFloats = kTerms * kWidestBlock;
constexpr int kProductFloatsPerTile = 2 * kPoints * kWidestBlock;

}  // namespace
}  // namespace dsv::dpm
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/dpm/responses.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::dpm::HWY_NAMESPACE {

using namespace dsv::HWY_NAMESPACE;

// From the strip's rows of features to their values at each point, for `columns` from x.
void evaluate(const Strip& strip, int x, int columns, float* out) {
  const auto& matrix = transform().from_rows;
  for (int feature = 0; feature < kFeatures; ++feature, out += kEvaluatedPitch) {
    for (int offset = 0; offset < columns; offset += kFloatLanes) {
      Floats rows[kPoints];
      HWY_UNROLL(16)
      for (int y = 0; y < kPoints; ++y)
        rows[y] = hn::LoadU(kFloats, strip.features[y][feature] + x + offset);
      HWY_UNROLL(8)
      for (ptrdiff_t pair = 0; pair < kPairs; ++pair) {
        Floats sums[2] = {rows[0] * floats(matrix[pair][0]), rows[1] * floats(matrix[pair][1])};
        HWY_UNROLL(16)
        for (int y = 2; y < kPoints; ++y)
          sums[y % 2] = hn::MulAdd(rows[y], floats(matrix[pair][y]), sums[y % 2]);
        float* const to = out + 2 * pair * kFeatures * kEvaluatedPitch + offset;
        hn::Store(sums[0] + sums[1], kFloats, to);
        hn::Store(sums[0] - sums[1], kFloats, to + ptrdiff_t{kFeatures} * kEvaluatedPitch);
      }
    }
  }
}

// The sums and the differences of each feature and its mirror image within a tile's width.
template <int kVectors>
HWY_INLINE void fold(const float* evaluated, float* sums, float* differences) {
  for (ptrdiff_t feature = 0; feature < kFeatures; ++feature) {
    const float* const left = evaluated + feature * kEvaluatedPitch;
    const float* const right =
        evaluated + ptrdiff_t{kMirrored[feature]} * kEvaluatedPitch + kTileSide - 1;
    HWY_UNROLL(9)
    for (ptrdiff_t i = 0; i < kTileSide / 2 * kVectors;
         ++i, sums += kFloatLanes, differences += kFloatLanes) {
      const ptrdiff_t column = i / kVectors;
      const Floats near = hn::LoadU(kFloats, left + i % kVectors * kFloatLanes + column);
      const Floats far = hn::LoadU(kFloats, right + i % kVectors * kFloatLanes - column);
      hn::Store(near + far, kFloats, sums);
      hn::Store(near - far, kFloats, differences);
    }
  }
}

// Takes as many tiles at a time as the registers hold, and fewer for the rest.
template <int kVectors, int kTiles = (kFloatLanes == 16 ? 8 : 4)>
void multiply(const float* folded, const float* weights, int tile_count, int tiles, float* out) {
  for (; tiles >= kTiles;
       tiles -= kTiles, weights += kTiles, out += kTiles * kProductFloatsPerTile) {
    Floats sums[kTiles * kVectors];
    HWY_UNROLL(24)
    for (Floats& sum : sums) sum = floats(0);
    for (ptrdiff_t term = 0; term < kTerms; ++term) {
      HWY_UNROLL(24)
      for (ptrdiff_t i = 0; i < ptrdiff_t{kTiles} * kVectors; ++i) {
        sums[i] =
            hn::MulAdd(hn::Load(kFloats, folded + (term * kVectors + i % kVectors) * kFloatLanes),
                       floats(weights[term * tile_count + i / kVectors]), sums[i]);
      }
    }
    HWY_UNROLL(24)
    for (ptrdiff_t i = 0; i < ptrdiff_t{kTiles} * kVectors; ++i)
      hn::Store(sums[i], kFloats,
                out + i / kVectors * kProductFloatsPerTile + i % kVectors * kFloatLanes);
  }
  if constexpr (kTiles > 1) {
    if (tiles > 0) multiply<kVectors, kTiles - 1>(folded, weights, tile_count, tiles, out);
  }
}

// From one vector of a tile's products to the strip's rows of it, or of its mirror image.
template <bool kMirror>
HWY_INLINE void interpolate(const float* products, const Strip& strip, int plane, int x) {
  const auto& matrix = transform().to_rows;
  Floats rows[kStripRows];
  HWY_UNROLL(16)
  for (Floats& row : rows) row = floats(0);
  for (ptrdiff_t pair = 0; pair < kPairs; ++pair) {
    const auto at_point = [&](ptrdiff_t point) HWY_ATTR {
      const Floats shared = hn::Load(kFloats, products + 2 * point * kWidestBlock);
      const Floats negated = hn::Load(kFloats, products + (2 * point + 1) * kWidestBlock);
      return kMirror ? shared - negated : shared + negated;
    };
    const Floats positive = at_point(2 * pair);
    const Floats negative = at_point(2 * pair + 1);
    const Floats by_parity[2] = {positive + negative, positive - negative};
    HWY_UNROLL(16)
    for (int y = 0; y < kStripRows; ++y)
      rows[y] = hn::MulAdd(by_parity[y % 2], floats(matrix[pair][y]), rows[y]);
  }
  HWY_UNROLL(16)
  for (int y = 0; y < kStripRows; ++y) hn::StoreU(rows[y], kFloats, strip.responses[y][plane] + x);
}

template <int kVectors = 3>
void correlate_from(const Strip& strip, int x) {
  float* const evaluated = strip.scratch;
  float* const folded = evaluated + kEvaluatedFloats;
  float* const products = folded + ptrdiff_t{2} * kFoldedFloats;
  const int tiles = strip.end_tile - strip.first_tile;
  for (; x + (kVectors - 1) * kFloatLanes < strip.columns; x += kVectors * kFloatLanes) {
    evaluate(strip, x, kVectors * kFloatLanes + kTileSide - 1, evaluated);
    for (ptrdiff_t point = 0; point < kPoints; ++point) {
      fold<kVectors>(evaluated + point * kFeatures * kEvaluatedPitch, folded,
                     folded + kFoldedFloats);
      for (ptrdiff_t half = 0; half < 2; ++half) {
        const ptrdiff_t index = 2 * point + half;
        multiply<kVectors>(folded + half * kFoldedFloats,
                           strip.weights + index * kTerms * strip.tile_count + strip.first_tile,
                           strip.tile_count, tiles, products + index * kWidestBlock);
      }
    }
    for (int tile = 0; tile < tiles; ++tile) {
      for (int offset = 0; offset < kVectors * kFloatLanes; offset += kFloatLanes) {
        const float* const from = products + ptrdiff_t{tile} * kProductFloatsPerTile + offset;
        interpolate<false>(from, strip, 2 * (strip.first_tile + tile), x + offset);
        interpolate<true>(from, strip, 2 * (strip.first_tile + tile) + 1, x + offset);
      }
    }
  }
  if constexpr (kVectors > 1) correlate_from<kVectors - 1>(strip, x);
}

void strip_kernel(const Strip& strip) { correlate_from(strip, 0); }

}  // namespace dsv::dpm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::dpm {

HWY_EXPORT(strip_kernel);

namespace {

// A tile overlaps the level from this far before it.
constexpr int kLead = kTileSide - 1;

std::vector<TilePlace> tiles_of(Size filter, int first_tile, bool mirrored) {
  std::vector<TilePlace> tiles;
  for (int y = 0; y < filter.height; y += kTileSide) {
    for (int x = 0; x < filter.width; x += kTileSide, ++first_tile)
      tiles.push_back(
          {2 * first_tile + (mirrored ? 1 : 0), mirrored ? filter.width - kTileSide - x : x, y});
  }
  return tiles;
}

// One column of a tile as a polynomial, with a coefficient for each row.
double column_at(double point, const Filter& filter, int x, int top, int feature) {
  if (x >= filter.size.width) return 0;
  double value = 0;
  for (int y = std::min(top + kTileSide, filter.size.height) - 1; y >= top; --y)
    value = value * point + filter.at(x, y, feature);
  return value;
}

}  // namespace

void Responses::reshape(Size cells, int planes, int margin) {
  cells_ = cells;
  // Rows are written from kLead before the level, which this aligns.
  left_ = round_up(margin, kVectorFloats) + kLead;
  const int width = left_ + cells.width + margin;
  planes_.reshape({width, round_up(cells.height + kLead, kStripRows)}, planes);
  // As much as a row of the planes has, since parts are placed two vectors at a time.
  zeros_.resize(Planes::pitch_for(width));
}

TileBank::TileBank(const Model& model) {
  std::vector<std::pair<const Filter*, TilePlace>> tiles;
  const auto add = [&](const Filter& filter) {
    for (const TilePlace& tile : tiles_of(filter.size, 0, false)) tiles.emplace_back(&filter, tile);
  };
  for (const Filter& part : model.parts) {
    part_sizes_.push_back(part.size);
    add(part);
  }
  int widest = model.padding.width;
  for (const Filter& root : model.roots) {
    root_sizes_.push_back(root.size);
    root_starts_.push_back(static_cast<int>(tiles.size()));
    widest = std::max(widest, root.size.width);
    add(root);
  }
  tile_count_ = static_cast<int>(tiles.size());
  margin_ = widest + 1 + kPartReach + kTileSide;

  weights_.resize(size_t{2} * kPoints * kTerms * tile_count_);
  for (size_t index = 0; index < kPoints; ++index) {
    const double point = transform().points[index / 2] * (index % 2 == 0 ? 1 : -1);
    for (int term = 0; term < kTerms; ++term) {
      const int feature = term / (kTileSide / 2);
      const int column = term % (kTileSide / 2);
      float* shared = &weights_[(2 * index * kTerms + term) * tile_count_];
      float* negated = shared + ptrdiff_t{kTerms} * tile_count_;
      for (const auto& [filter, tile] : tiles) {
        const double near = column_at(point, *filter, tile.x + column, tile.y, feature);
        const double far =
            column_at(point, *filter, tile.x + kLead - column, tile.y, kMirrored[feature]);
        *shared++ = static_cast<float>((near + far) / 2);
        *negated++ = static_cast<float>((near - far) / 2);
      }
    }
  }
}

std::vector<TilePlace> TileBank::root_tiles(FilterUse use) const {
  return tiles_of(root_sizes_[use.filter], root_starts_[use.filter], use.mirrored);
}

TilePlace TileBank::part_tile(FilterUse use) const {
  return tiles_of(part_sizes_[use.filter], static_cast<int>(use.filter), use.mirrored).front();
}

float TileBank::outside_response(const Filter& filter) {
  const auto flags = std::span(filter.weights).last(filter.size.area());
  return std::accumulate(flags.begin(), flags.end(), 0.0F);
}

void TileBank::correlate(const FeatureMaker& maker, const Planes& image, bool roots, bool parts,
                         Responses& responses) const {
  const Size cells = maker.cells();
  responses.reshape(cells, 2 * tile_count_, margin_);
  const AlignedArray<float> scratch(kEvaluatedFloats + 2 * kFoldedFloats +
                                    tile_count_ * kProductFloatsPerTile);
  Strip strip{.columns = cells.width + kLead,
              .weights = weights_.data(),
              .tile_count = tile_count_,
              .first_tile = parts ? 0 : root_starts_.front(),
              .end_tile = roots ? tile_count_ : root_starts_.front(),
              .scratch = scratch.data()};
  constexpr int kReadBeyond = 2 * kVectorFloats;
  const Planes outside({strip.columns + kReadBeyond, 1}, kFeatures);
  const int written_from = responses.left_ - kLead;
  const int zero_from = responses.left_ + cells.width;
  const int width = responses.planes_.size().width;

  maker.stream(image, kPoints, kVectorFloats, [&](const RowSource& features) {
    for (int top = -kLead; top < cells.height; top += kStripRows) {
      for (int y = top; PlaneRow & row : strip.features) {
        row = y >= 0 && y < cells.height ? features(y).from(0, -kLead) : outside.row(0);
        ++y;
      }
      for (int y = top + kLead; PlaneRow & row : strip.responses)
        row = responses.planes_.row(y++).from(0, written_from);
      HWY_DYNAMIC_DISPATCH(strip_kernel)(strip);
      for (const PlaneRow& row : strip.responses) {
        for (int plane = 2 * strip.first_tile; plane < 2 * strip.end_tile; ++plane) {
          float* const values = row[plane] - written_from;
          std::fill(values, values + written_from, 0.0F);
          std::fill(values + zero_from, values + width, 0.0F);
        }
      }
    }
  });
}

}  // namespace dsv::dpm
#endif
