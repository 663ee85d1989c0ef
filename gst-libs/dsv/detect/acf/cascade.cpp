// Neighbouring windows read neighbouring features, so a vector of them walks each tree together,
// with plain loads, until the last of them is rejected.

#include "dsv/detect/acf/cascade.h"

#include <limits>
#include <optional>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/acf/cascade.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

using Lanes = hn::Mask<decltype(kFloats)>;

HWY_INLINE Floats walk(const acf::Cascade::Shallow& tree, const float* corner, Lanes /*alive*/) {
  const auto choose = [&](int node, Floats below, Floats above) HWY_ATTR {
    const Floats feature = hn::LoadU(kFloats, corner + tree.offsets[node]);
    return hn::IfThenElse(feature < floats(tree.thresholds[node]), below, above);
  };
  return choose(0, choose(1, floats(tree.outputs[0]), floats(tree.outputs[1])),
                choose(2, floats(tree.outputs[2]), floats(tree.outputs[3])));
}

// Goes only down the branches that a living window takes.
Floats walk(const std::vector<acf::Node>& tree, const float* corner, Lanes alive, int slot = 0) {
  const acf::Node& node = tree[slot];
  if (node.below == 0 || hn::AllFalse(kFloats, alive)) return floats(node.output);
  const Lanes below = hn::LoadU(kFloats, corner + node.feature) < floats(node.threshold);
  return hn::IfThenElse(below, walk(tree, corner, hn::And(below, alive), node.below),
                        walk(tree, corner, hn::AndNot(below, alive), node.below + 1));
}

// The vectors of one row of windows that still have a living one.
struct Walkers {
  // For each window: its sum, and the lowest that it has been. It lives while that is above the
  // rejection.
  PlaneRow state;
  std::span<int> columns;  // Where each vector starts.
};

// Takes all vectors through a few trees, and keeps those with a window left. Going tree by tree
// and not vector by vector leaves the processor no branch to guess.
template <class Tree>
HWY_INLINE void advance(std::span<const Tree> trees, const float* row, Floats rejection,
                        Walkers& walkers) {
  const PlaneRow state = walkers.state;
  size_t kept = 0;
  for (const int x : walkers.columns) {
    Floats sums = hn::Load(kFloats, state[0] + x);
    Floats lowest = hn::Load(kFloats, state[1] + x);
    for (const Tree& tree : trees) {
      sums += walk(tree, row + x, lowest > rejection);
      lowest = hn::Min(lowest, sums);
    }
    hn::Store(sums, kFloats, state[0] + x);
    hn::Store(lowest, kFloats, state[1] + x);
    walkers.columns[kept] = x;
    kept += hn::AllFalse(kFloats, lowest > rejection) ? 0 : 1;
  }
  walkers.columns = walkers.columns.first(kept);
}

template <class Tree>
std::vector<acf::Window> scan_with(std::span<const Tree> trees, const acf::Cascade::Trees& layout,
                                   const Planes& channels, Size cells) {
  constexpr size_t kTreesAtOnce = 8;
  const int columns = cells.width - layout.window.width + 1;
  std::vector<float> lowest_at_start(round_up(columns, kFloatLanes), layout.rejection);
  for (int x = 0; x < columns; x += layout.stride)
    lowest_at_start[x] = std::numeric_limits<float>::max();
  const Planes state({columns, 1}, 2);
  std::vector<int> starts(lowest_at_start.size() / kFloatLanes);

  std::vector<acf::Window> windows;
  for (int y = 0; y + layout.window.height <= cells.height; y += layout.stride) {
    Walkers walkers{state.row(0), starts};
    for (int x = 0; int& start : starts) {
      hn::Store(floats(0), kFloats, walkers.state[0] + x);
      hn::Store(hn::LoadU(kFloats, &lowest_at_start[x]), kFloats, walkers.state[1] + x);
      start = std::exchange(x, x + kFloatLanes);
    }
    for (size_t tree = 0; tree < trees.size() && !walkers.columns.empty(); tree += kTreesAtOnce) {
      advance(trees.subspan(tree, std::min(kTreesAtOnce, trees.size() - tree)),
              channels.row(y).first, floats(layout.rejection), walkers);
    }
    for (const int start : walkers.columns) {
      for (int x = start; x < start + kFloatLanes; ++x) {
        if (walkers.state[1][x] > layout.rejection) windows.push_back({x, y, walkers.state[0][x]});
      }
    }
  }
  return windows;
}

std::vector<acf::Window> cascade_kernel(const acf::Cascade::Trees& trees, const Planes& channels,
                                        Size cells) {
  return trees.deep.empty() ? scan_with(std::span(trees.shallow), trees, channels, cells)
                            : scan_with(std::span(trees.deep), trees, channels, cells);
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(cascade_kernel);

namespace acf {
namespace {

// A leaf stands for both of its own children.
const Node& child(const std::vector<Node>& tree, const Node& node, int side) {
  return node.below == 0 ? node : tree[node.below + side];
}

std::optional<Cascade::Shallow> as_shallow(const std::vector<Node>& tree) {
  std::array<Node, 7> nodes{tree.front()};
  Cascade::Shallow shallow{};
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (i > 0) nodes[i] = child(tree, nodes[(i - 1) / 2], static_cast<int>(i - 1) % 2);
    if (i < 3) {
      shallow.offsets[i] = nodes[i].feature;
      shallow.thresholds[i] = nodes[i].threshold;
    } else {
      if (nodes[i].below != 0) return std::nullopt;
      shallow.outputs[i - 3] = nodes[i].output;
    }
  }
  return shallow;
}

}  // namespace

Cascade::Cascade(const Model& model, int planes_width, float rejection)
    : trees_{.deep = model.trees,
             .window = model.window,
             .stride = model.stride,
             .rejection = rejection} {
  const auto pitch = static_cast<int>(Planes::pitch_for(planes_width));
  const auto [columns, rows] = model.window;
  for (std::vector<Node>& tree : trees_.deep) {
    for (Node& node : tree) {
      const int channel = node.feature / (rows * columns);
      node.feature =
          (node.feature % rows * kChannels + channel) * pitch + node.feature / rows % columns;
    }
    if (const auto shallow = as_shallow(tree)) trees_.shallow.push_back(*shallow);
  }
  if (trees_.shallow.size() == trees_.deep.size()) {
    trees_.deep.clear();
  } else {
    trees_.shallow.clear();
  }
}

std::vector<Window> Cascade::scan(const Planes& channels, Size cells) const {
  if (cells.width < trees_.window.width) return {};
  return HWY_DYNAMIC_DISPATCH(cascade_kernel)(trees_, channels, cells);
}

}  // namespace acf
}  // namespace dsv
#endif
