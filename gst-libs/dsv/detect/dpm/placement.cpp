#include "dsv/detect/dpm/placement.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/dpm/placement.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::dpm::HWY_NAMESPACE {

using namespace dsv::HWY_NAMESPACE;

constexpr int kSteps = 2 * kPartReach + 1;

// The best of a part's moves up and down, for each column that it can reach from `count` roots in
// a row. Roots are two of these columns apart, so even and odd ones are kept apart too.
void move_down(const Placer::PartTile& placed, const Responses& responses, Place root, int count,
               PlaneRow out) {
  const Place rest = placed.rest(root);
  const float* rows[kSteps];
  Floats costs[kSteps];
  HWY_UNROLL(9)
  for (int step = 0; step < kSteps; ++step) {
    rows[step] = responses.row(placed.tile.plane, rest.y + step - kPartReach) + rest.x +
                 placed.tile.x - kPartReach;
    costs[step] = floats(placed.part.cost_y[step]);
  }
  for (ptrdiff_t x = 0; x < count + kPartReach; x += kFloatLanes) {
    Floats best[2];
    HWY_UNROLL(18)
    for (ptrdiff_t i = 0; i < ptrdiff_t{2} * kSteps; ++i) {
      const Floats score =
          hn::LoadU(kFloats, rows[i / 2] + 2 * x + i % 2 * kFloatLanes) - costs[i / 2];
      best[i % 2] = i < 2 ? score : hn::Max(best[i % 2], score);
    }
    deal(best);
    hn::Store(best[0], kFloats, out[0] + x);
    hn::Store(best[1], kFloats, out[1] + x);
  }
}

// Scores `count` roots in a row, without the bias. `moved` has two channels for each part.
void star_kernel(const Placer::Star& star, const Responses& roots, const Responses& parts,
                 Place first, int count, PlaneRow moved, float* scores) {
  for (int channel = 0; const Placer::PartTile& placed : star.parts) {
    move_down(placed, parts, first, count, moved.from(channel));
    channel += 2;
  }
  for (int x = 0; x < count; x += kFloatLanes) {
    Floats score = floats(0);
    for (const TilePlace& tile : star.root_tiles)
      score += hn::LoadU(kFloats, roots.row(tile.plane, first.y + tile.y) + first.x + tile.x + x);
    for (PlaneRow columns = moved.from(0, x); const Placer::PartTile& placed : star.parts) {
      Floats best = floats(std::numeric_limits<float>::lowest());
      HWY_UNROLL(9)
      for (int step = 0; step < kSteps; ++step)
        best = hn::Max(best, hn::LoadU(kFloats, columns[step % 2] + step / 2) -
                                 floats(placed.part.cost_x[step]));
      score += best;
      columns = columns.from(2);
    }
    hn::StoreU(score, kFloats, scores + x);
  }
}

}  // namespace dsv::dpm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::dpm {

HWY_EXPORT(star_kernel);

Placer::Placer(const Model& model, const TileBank& bank)
    : border_{model.padding.width + 1, model.padding.height + 1},
      smallest_{kMaxFrameSide, kMaxFrameSide} {
  for (const Component& component : model.components) {
    float outside = 0;
    const auto count = [&](const Filter& filter) {
      outside += TileBank::outside_response(filter);
      smallest_ = {std::min(smallest_.width, filter.size.width),
                   std::min(smallest_.height, filter.size.height)};
    };
    const Filter& root = model.roots[component.root.filter];
    count(root);
    Star star{root.size, bank.root_tiles(component.root), {}, component.bias_by_octave};
    for (const Part& part : component.parts) {
      count(model.parts[part.use.filter]);
      star.parts.push_back({part, bank.part_tile(part.use)});
    }
    for (float& bias : star.bias_by_octave) bias += outside;
    stars_.push_back(std::move(star));
  }
}

// The root lies within its padded level, and each part rests within its own.
std::pair<Place, Place> Placer::range(const Star& star, Size root_cells, Size part_cells) const {
  Place first{-border_.width, -border_.height};
  Place last{root_cells.width + border_.width - star.size.width,
             root_cells.height + border_.height - star.size.height};
  for (const PartTile& placed : star.parts) {
    const Place rest = placed.rest({0, 0});
    // Shifts, since these halves round down below zero too.
    first = {std::max(first.x, (1 - border_.width - rest.x) >> 1),
             std::max(first.y, (1 - border_.height - rest.y) >> 1)};
    last = {
        std::min(last.x, (part_cells.width + border_.width - smallest_.width - rest.x) >> 1),
        std::min(last.y, (part_cells.height + border_.height - smallest_.height - rest.y) >> 1)};
  }
  return {first, {last.x + 1, last.y + 1}};
}

std::vector<Candidate> Placer::find(const Responses& roots, const Responses& parts, size_t octave,
                                    float threshold) const {
  const int width = roots.cells().width + 2 * border_.width;
  size_t most_parts = 1;
  for (const Star& star : stars_) most_parts = std::max(most_parts, star.parts.size());
  const Planes moved({width + kPartReach, 1}, 2 * static_cast<int>(most_parts));
  std::vector<float> scores(width + kVectorFloats);

  std::vector<Candidate> found;
  for (size_t index = 0; index < stars_.size(); ++index) {
    const Star& star = stars_[index];
    const float bias = star.bias_by_octave[std::min(octave, star.bias_by_octave.size() - 1)];
    const auto [first, end] = range(star, roots.cells(), parts.cells());
    const int count = end.x - first.x;
    for (int y = first.y; y < end.y && count > 0; ++y) {
      HWY_DYNAMIC_DISPATCH(star_kernel)
      (star, roots, parts, {first.x, y}, count, moved.row(0), scores.data());
      for (int x = 0; x < count; ++x) {
        if (scores[x] + bias >= threshold)
          found.push_back({index, {first.x + x, y}, scores[x] + bias});
      }
    }
  }
  const auto place = [](const Candidate& one) { return std::pair(one.root.y, one.root.x); };
  std::ranges::stable_sort(found, {},
                           [&](const Candidate& one) { return std::pair(place(one), -one.score); });
  found.erase(std::ranges::unique(found, {}, place).begin(), found.end());
  return found;
}

std::vector<Place> Placer::place_parts(const Candidate& candidate, const Responses& parts) const {
  std::vector<Place> places;
  for (const PartTile& placed : stars_[candidate.component].parts) {
    const Place rest = placed.rest(candidate.root);
    Place& best = places.emplace_back(rest);
    float highest = std::numeric_limits<float>::lowest();
    for (int dy = -kPartReach; dy <= kPartReach; ++dy) {
      const float* const row = parts.row(placed.tile.plane, rest.y + dy) + rest.x + placed.tile.x;
      for (int dx = -kPartReach; dx <= kPartReach; ++dx) {
        const float score =
            row[dx] - placed.part.cost_y[dy + kPartReach] - placed.part.cost_x[dx + kPartReach];
        if (score <= highest) continue;
        highest = score;
        best = {rest.x + dx, rest.y + dy};
      }
    }
  }
  return places;
}

}  // namespace dsv::dpm
#endif
