#include "dsv/detect/acf/model.h"

#include "dsv/detect/mat_file.h"

namespace dsv::acf {
namespace {

constexpr int kMaxWindowSide = 1024;
constexpr int kMaxTreeDepth = 32;

void require_empty(const MatValue& parent, const char* field) {
  if (parent.has(field) && parent[field].count() > 0) parent[field].refuse("is not supported");
}

void require_text(const MatValue& value, std::string_view wanted) {
  if (value.text() != wanted)
    value.refuse(fmt::format("is \"{}\"; only \"{}\" is supported", value.text(), wanted));
}

double read_radius(const MatValue& value) {
  const double radius = value.number(0, 32);
  return radius > 1 ? value.integer(0, 32) : radius;
}

Size read_cells(const MatValue& value, int least_pixels, int shrink) {
  const Size pixels = value.size(least_pixels, kMaxWindowSide);
  if (pixels.width % shrink != 0 || pixels.height % shrink != 0)
    value.refuse("is not a multiple of shrink");
  return {pixels.width / shrink, pixels.height / shrink};
}

std::pair<double, double> read_height_and_width(const MatValue& value) {
  const std::vector<double> sides = value.numbers(2);
  if (std::ranges::min(sides) < 4 || std::ranges::max(sides) > kMaxWindowSide)
    value.refuse(fmt::format("is not from 4 to {} a side", kMaxWindowSide));
  return {sides[0], sides[1]};
}

ChannelOptions read_channel_options(const MatValue& options) {
  const MatValue colour = options["pColor"];
  const MatValue magnitude = options["pGradMag"];
  const MatValue histogram = options["pGradHist"];
  for (const MatValue& group : {colour, magnitude, histogram}) group["enabled"].integer(1, 1);
  require_text(colour["colorSpace"], "luv");
  require_empty(options, "pCustom");
  magnitude["colorChn"].integer(0, 0);
  if (magnitude.has("full")) magnitude["full"].integer(0, 0);
  histogram["nOrients"].integer(kOrientations, kOrientations);
  histogram["useHog"].integer(0, 0);
  const int shrink = options["shrink"].integer(1, 16);
  if (histogram["binSize"].count() > 0) histogram["binSize"].integer(shrink, shrink);
  return {.shrink = shrink,
          .image_smoothing = read_radius(colour["smooth"]),
          .normalising_radius = magnitude["normRad"].integer(1, 32),
          .normalising_constant = static_cast<float>(magnitude["normConst"].number(1e-9, 1e3)),
          .soft_cells = histogram["softBin"].integer(0, 1) == 1};
}

PyramidOptions read_pyramid_options(const MatValue& options, int shrink) {
  PyramidOptions pyramid{.levels_per_octave = options["nPerOct"].integer(1, 32),
                         .enlarged_octaves = options["nOctUp"].integer(0, 2),
                         .approximated = options["nApprox"].integer(0, 1000),
                         .padding = read_cells(options["pad"], 0, shrink),
                         .channel_smoothing = read_radius(options["smooth"])};
  std::tie(pyramid.smallest_height, pyramid.smallest_width) =
      read_height_and_width(options["minDs"]);
  if (pyramid.approximated > 0)
    std::ranges::copy(options["lambdas"].numbers(3), pyramid.lambdas.begin());
  if (std::ranges::any_of(pyramid.lambdas, [](double lambda) { return std::abs(lambda) > 4; }))
    options["lambdas"].refuse("is not from -4 to 4");
  return pyramid;
}

std::vector<std::vector<Node>> read_trees(const MatValue& forest, int features, float leaf_offset) {
  const size_t count = forest["fids"].count();
  const int slots = forest["fids"].rows();
  if (count == 0) forest.refuse("has no trees");
  const std::vector<int> ids = forest["fids"].integers(count, 0, features - 1);
  const std::vector<int> children = forest["child"].integers(count, 0, slots - 1);
  const std::vector<double> thresholds = forest["thrs"].numbers(count);
  const std::vector<double> outputs = forest["hs"].numbers(count);
  std::vector<std::vector<Node>> trees(count / slots);
  for (size_t i = 0; std::vector<Node> & tree : trees) {
    std::vector<int> depths(slots);
    for (int slot = 0; slot < slots; ++slot, ++i) {
      const int below = std::max(0, children[i] - 1);
      if (children[i] > 0) {
        const bool taken = depths[below] > 0 || depths[below + 1] > 0;
        if (below <= slot || taken || depths[slot] == kMaxTreeDepth)
          forest["child"].refuse(fmt::format("is not a tree of depth {} or less", kMaxTreeDepth));
        depths[below] = depths[below + 1] = depths[slot] + 1;
      }
      tree.push_back({ids[i], static_cast<float>(thresholds[i]), below,
                      static_cast<float>(outputs[i]) + leaf_offset});
    }
  }
  return trees;
}

}  // namespace

Model read_model(const fs::path& path, float leaf_offset) {
  return read_mat_model(path, "detector", "an ACF model", [&](const MatValue& detector) {
    const MatValue options = detector["opts"];
    require_empty(options, "filters");
    Model model{.channels = read_channel_options(options["pPyramid"]["pChns"])};
    const int shrink = model.channels.shrink;
    model.pyramid = read_pyramid_options(options["pPyramid"], shrink);
    model.window = read_cells(options["modelDsPad"], shrink, shrink);
    const int stride = options["stride"].integer(shrink, kMaxWindowSide);
    if (stride % shrink != 0) options["stride"].refuse("is not a multiple of shrink");
    model.stride = stride / shrink;
    std::tie(model.person_height, model.person_width) = read_height_and_width(options["modelDs"]);
    model.rejection = static_cast<float>(options["cascThr"].number());

    const MatValue suppression = options["pNms"];
    require_text(suppression["type"], "maxg");
    model.max_overlap = suppression["overlap"].number(0, 1);
    for (const char* other : {"thr", "maxn", "resize"}) require_empty(suppression, other);
    if (!suppression.has("ovrDnm") || suppression["ovrDnm"].text() != "min") {
      if (suppression.has("ovrDnm")) require_text(suppression["ovrDnm"], "union");
      model.overlap_of = OverlapOf::kUnion;
    }
    model.trees =
        read_trees(detector["clf"], static_cast<int>(model.window.area()) * kChannels, leaf_offset);
    return model;
  });
}

}  // namespace dsv::acf
