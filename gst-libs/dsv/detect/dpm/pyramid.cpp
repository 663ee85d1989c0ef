#include "dsv/detect/dpm/pyramid.h"

#include <cmath>

#include "dsv/image/rgb_rows.h"
#include "dsv/support/parallel.h"

namespace dsv::dpm {
namespace {

// The coarsest level has about this many cells along the shorter side.
constexpr int kFewestCells = 5;

// Cells count from the second of a level's grid.
Box box_at(Place place, Size cells, double cell_pixels, float score = 0) {
  const auto pixels = [&](int count) { return static_cast<float>(count * cell_pixels); };
  return {pixels(place.x + 1), pixels(place.y + 1), pixels(cells.width), pixels(cells.height),
          score};
}

}  // namespace

Pyramid::Pyramid(const Model& model, Size image, Reduction reduce)
    : model_(model), image_(image), bank_(model), placer_(model, bank_) {
  const int per_octave = model.levels_per_octave;
  const double room = std::min(image.width, image.height) / (1.0 * kFewestCells * model.cell);
  const double last_level = std::floor(per_octave * std::log2(room));
  for (int first = 0; first < per_octave; ++first) {
    Chain chain;
    Size size = image;
    double scale = 1;
    const auto add = [&](int cell, std::optional<double> factor) {
      const Size before = size;
      scale *= factor.value_or(1);
      size = {static_cast<int>(std::lround(size.width * factor.value_or(1))),
              static_cast<int>(std::lround(size.height * factor.value_or(1)))};
      if (FeatureMaker::cells_in(size, cell).empty()) return false;
      chain.push_back({std::nullopt, FeatureMaker(size, cell), cell / scale});
      if (factor) chain.back().reduce = SeparableFilter::alike(reduce, before, size);
      return true;
    };
    int cell = model.cell / (model.extra_octave ? 4 : 2);
    bool fits = add(cell, std::exp2(-1.0 * first / per_octave));
    while (fits && cell < model.cell) fits = add(cell *= 2, std::nullopt);
    for (int level = first + per_octave; fits && level <= last_level; level += per_octave)
      fits = add(cell, 0.5);
    if (chain.size() > 1) chains_.push_back(std::move(chain));
  }
}

Boxes Pyramid::match(const RgbImage& image, float threshold, int threads, const BoxOf& box_of) {
  scratch_.resize(threads);
  std::vector<Boxes> found(chains_.size());
  parallel_on_threads(chains_.size(), threads, [&](size_t i, size_t thread) {
    found[i] = match_chain(chains_[i], image, threshold, box_of, scratch_[thread]);
  });
  return joined(std::move(found));
}

Boxes Pyramid::match_chain(const Chain& chain, const RgbImage& image, float threshold,
                           const BoxOf& box_of, Scratch& scratch) const {
  Boxes boxes;
  RowStream full_size = rgb_rows(image, reach(chain.front().reduce->down()));
  for (size_t i = 0, images = 0; i < chain.size(); ++i) {
    const Level& level = chain[i];
    if (level.reduce) {
      const Planes& before = scratch.images[images % 2];
      Planes& reduced = scratch.images[++images % 2];
      reduced.reshape(level.reduce->size(), 3);
      for (int y = 0; y < reduced.size().height; ++y)
        level.reduce->filter_row(i == 0 ? rows_of(full_size) : rows_of(before), y, 3,
                                 reduced.row(y));
    }
    Responses& roots = scratch.responses[i % 2];
    bank_.correlate(level.features, scratch.images[images % 2], i > 0, i + 1 < chain.size(), roots);
    if (i == 0) continue;

    const Responses& parts = scratch.responses[(i - 1) % 2];
    for (const Candidate& candidate : placer_.find(roots, parts, i - 1, threshold)) {
      const Component& component = model_.components[candidate.component];
      Match match{candidate.component,
                  box_at(candidate.root, model_.roots[component.root.filter].size,
                         level.cell_pixels, candidate.score)};
      for (size_t part = 0; const Place& place : placer_.place_parts(candidate, parts)) {
        match.parts.push_back(box_at(place, model_.parts[component.parts[part++].use.filter].size,
                                     level.cell_pixels / 2));
      }
      if (const Box box = box_of(match); box.area() > 0) boxes.push_back(box);
    }
  }
  return boxes;
}

}  // namespace dsv::dpm
