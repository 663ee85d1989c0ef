#pragma once

#include "dsv/detect/dpm/responses.h"

namespace dsv::dpm {

// A filter's top left corner, in the cells of its level.
struct Place {
  int x;
  int y;
};

struct Candidate {
  size_t component;
  Place root;
  float score;
};

// Scores each place of a root with its parts where they fit best.
class Placer {
 public:
  Placer(const Model& model, const TileBank& bank);

  // The places that reach `threshold`, each with its best component. `parts` is an octave finer
  // than `roots`, and `octave` is that of the roots.
  std::vector<Candidate> find(const Responses& roots, const Responses& parts, size_t octave,
                              float threshold) const;
  std::vector<Place> place_parts(const Candidate& candidate, const Responses& parts) const;

  struct PartTile {
    Part part;
    TilePlace tile;

    // Where the part rests. The 1 is for the outer ring of cells, which both levels lack.
    Place rest(Place root) const {
      return {2 * root.x + 1 + part.anchor_x, 2 * root.y + 1 + part.anchor_y};
    }
  };
  struct Star {
    Size size;
    std::vector<TilePlace> root_tiles;
    std::vector<PartTile> parts;
    std::vector<float> bias_by_octave;
  };

 private:
  // The first place of the root, and the one past the last.
  std::pair<Place, Place> range(const Star& star, Size root_cells, Size part_cells) const;

  std::vector<Star> stars_;
  Size border_;    // The cells that the authors add to each side of a level.
  Size smallest_;  // Of any filter, along each axis.
};

}  // namespace dsv::dpm
