#include "dsv/detect/dpm/model.h"

#include <map>

#include "dsv/detect/mat_file.h"

namespace dsv::dpm {
namespace {

constexpr int kMaxRootSide = 64;
constexpr size_t kMaxComponents = 64;
constexpr size_t kMaxParts = 32;

// The file holds a grammar. In a star model each rule of the start symbol is a component, whose
// symbols each have one deformation rule that leads to a filter.
class GrammarReader {
 public:
  explicit GrammarReader(MatValue grammar)
      : grammar_(std::move(grammar)),
        bias_feature_(grammar_["features"]["bias"].number(-1e3, 1e3)) {}

  Model read() {
    if (grammar_["type"].text() != "M") grammar_["type"].refuse("is not M, a mixture of stars");
    const MatValue features = grammar_["features"];
    features["dim"].integer(kFeatures, kFeatures);
    features["truncation_dim"].integer(kFeatures, kFeatures);
    model_.cell = grammar_["sbin"].integer(4, 32);
    if (model_.cell % 4 != 0) grammar_["sbin"].refuse("is not a multiple of 4");
    model_.extra_octave = features["extra_octave"].integer(0, 1) == 1;
    model_.levels_per_octave = grammar_["interval"].integer(1, 32);
    model_.padding = grammar_["maxsize"].size(1, kMaxRootSide);
    model_.threshold = static_cast<float>(grammar_["thresh"].number());

    const MatValue rules = entry("rules", grammar_["start"]);
    if (rules.count() == 0 || rules.count() > kMaxComponents)
      rules.refuse(fmt::format("does not have 1 to {} components", kMaxComponents));
    for (size_t i = 0; i < rules.count(); ++i) {
      Component& component = model_.components.emplace_back(read_component(rules.at(i)));
      if (!grammar_.has("bboxpred") || grammar_["bboxpred"].count() == 0) continue;
      const MatValue edges = grammar_["bboxpred"].at(i);
      for (size_t edge = 0; const char* name : {"x1", "y1", "x2", "y2"})
        component.edge_weights[edge++] = edges[name].numbers(2 * component.parts.size() + 3);
    }
    return model_;
  }

 private:
  static constexpr int kMaxIndex = 100'000;

  MatValue entry(const char* table, int number) const { return grammar_[table].at(number - 1); }
  MatValue entry(const char* table, const MatValue& number) const {
    return entry(table, number.integer(1, kMaxIndex));
  }
  std::vector<double> block_of(const MatValue& owner, size_t count) const {
    return entry("blocks", owner["blocklabel"])["w"].numbers(count);
  }

  Component read_component(const MatValue& rule) {
    const size_t count = rule["rhs"].count();
    if (count == 0 || count > kMaxParts + 1)
      rule["rhs"].refuse(fmt::format("is not a root and up to {} parts", kMaxParts));
    rule["shiftwindow"].size(0, 0);
    const std::vector<int> symbols = rule["rhs"].integers(count, 1, kMaxIndex);
    Component component;
    std::vector<double> bias(3);
    const auto add_bias = [&](const MatValue& from, size_t octaves_finer) {
      const double offset = block_of(from["offset"], 1).front() * bias_feature_;
      const std::vector<double> location = block_of(from["loc"], 3);
      for (size_t octave = 0; octave < bias.size(); ++octave)
        bias[octave] += offset + location[std::min<size_t>(octave + 1 - octaves_finer, 2)];
    };
    add_bias(rule, 0);

    for (size_t i = 0; i < count; ++i) {
      const MatValue anchor = rule["anchor"].at(i);
      const std::vector<int> place = anchor.integers(3, 0, i == 0 ? 0 : 2 * kMaxRootSide);
      if (i > 0 && place[2] != 1) anchor.refuse("is not one octave finer than the root");
      const MatValue deformation = entry("rules", symbols[i]).at(0);
      add_bias(deformation, place[2]);
      const MatValue filter = entry("filters", entry("symbols", deformation["rhs"])["filter"]);
      if (i == 0) {
        component.root = use_filter(filter, model_.roots, root_indices_, kMaxRootSide);
        continue;
      }
      Part part{use_filter(filter, model_.parts, part_indices_, kMaxPartSide), place[0], place[1]};
      const Size root = model_.roots[component.root.filter].size;
      if (part.anchor_x > 2 * root.width || part.anchor_y > 2 * root.height)
        anchor.refuse("lies outside the root");
      read_costs(deformation["def"], part);
      component.parts.push_back(part);
    }
    component.bias_by_octave.assign(bias.begin(), bias.end());
    return component;
  }

  void read_costs(const MatValue& definition, Part& part) const {
    std::vector<double> terms = block_of(definition, 4);
    if (definition["flip"].integer(0, 1) == 1) terms[1] = -terms[1];
    for (int step = -kPartReach; step <= kPartReach; ++step) {
      part.cost_x[step + kPartReach] = static_cast<float>((terms[0] * step - terms[1]) * step);
      part.cost_y[step + kPartReach] = static_cast<float>((terms[2] * step - terms[3]) * step);
    }
  }

  FilterUse use_filter(const MatValue& filter, std::vector<Filter>& known,
                       std::map<int, size_t>& indices, int max_side) const {
    const auto [place, is_new] =
        indices.emplace(filter["blocklabel"].integer(1, kMaxIndex), known.size());
    if (is_new) {
      const Size size = filter["size"].size(1, max_side);
      const std::vector<double> weights = block_of(filter, size.area() * kFeatures);
      known.push_back({size, {weights.begin(), weights.end()}});
    }
    return {place->second, filter["flip"].integer(0, 1) == 1};
  }

  MatValue grammar_;
  double bias_feature_;
  Model model_;
  std::map<int, size_t> root_indices_;  // By the number of the block that holds the weights.
  std::map<int, size_t> part_indices_;
};

}  // namespace

Model read_model(const fs::path& path) {
  return read_mat_model(path, "model", "a voc-release5 model",
                        [](const MatValue& grammar) { return GrammarReader(grammar).read(); });
}

}  // namespace dsv::dpm
