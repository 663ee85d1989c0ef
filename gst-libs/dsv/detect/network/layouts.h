#pragma once

#include <array>
#include <map>

#include "dsv/detect/network/network.h"
#include "dsv/image/size.h"

namespace dsv::network {

// How a family of networks was trained to see a picture, in the words of dsvdetect's properties.
struct Conventions {
  std::string_view letterbox;
  std::string_view box_format;
  std::string_view channels = "rgb";
  std::string_view mean = "0";
  std::string_view deviation = "255";
};

struct Candidate {
  std::array<float, 4> numbers;  // In the box format.
  float score;
};

struct Candidates {
  std::vector<Candidate> all;
  bool overlapping = false;  // Whether the network leaves suppression to us.
  // If each row has one class: how many of each score 0.5 or more, and which was taken.
  std::map<int, int> confident_by_class;
  int person_class = 0;
};

struct Question {
  const Tensors& outputs;
  Size input;
  int person_class;  // Negative for the layout's usual one.
};

// Where a family of networks puts boxes and scores in its outputs.
struct Layout {
  std::string_view name;
  Conventions conventions;
  // Those of the person's class. Throws if the outputs do not have this layout.
  Candidates (*read)(const Question&);
};

const Layout& find_layout(std::string_view name);

// From the outputs for a blank picture. Throws unless just one layout fits.
const Layout& tell_layout(const Tensors& outputs, Size input);

// Such as "boxes [1, 100, 4], scores [1, 100]".
std::string describe(const Tensors& tensors);

}  // namespace dsv::network
