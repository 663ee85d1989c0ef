#pragma once

#include "dsv/detect/acf/model.h"
#include "dsv/image/planes.h"

namespace dsv::acf {

struct Window {
  int x;  // In cells.
  int y;
  float score;
};

// A model's trees, laid out for channels in Planes of one width.
class Cascade {
 public:
  Cascade(const Model& model, int planes_width, float rejection);

  // The windows within `cells` that no tree rejects, row by row.
  std::vector<Window> scan(const Planes& channels, Size cells) const;

  // A tree of depth 2 or less, filled out: the root and its two children, then the four leaves.
  struct Shallow {
    int offsets[3];
    float thresholds[3];
    float outputs[4];
  };
  struct Trees {
    // Only one of the two is filled. In `deep`, a feature is an offset from the window's corner.
    std::vector<Shallow> shallow;
    std::vector<std::vector<Node>> deep;
    Size window;
    int stride;
    float rejection;
  };

 private:
  Trees trees_;
};

}  // namespace dsv::acf
