#include "study/recipe.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "dsv/support/files.h"
#include "dsv/support/lookup.h"
#include "embedded.h"

namespace dsv {
namespace {

constexpr int kFormat = 1;
constexpr size_t kMaxAxes = 16;
constexpr size_t kMaxLevels = 1000;

class RecipeReader {
 public:
  explicit RecipeReader(std::string origin) : origin_(std::move(origin)) {}

  Recipe read(std::string_view text) {
    toml::table root;
    try {
      root = toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw Error("{}:{}: {}", origin_, error.source().begin.line, error.description());
    }
    if (root.contains("format") && root["format"].value<int>() != kFormat) {
      fail(*root.get("format"), fmt::format("this dsv reads recipes of format {}", kFormat));
    }
    allow_only(root, {"format", "name", "omega", "keep", "axis"});
    Recipe recipe{.name = root.contains("name") ? name(root, "name")
                                                : valid_utf8(fs::path(origin_).stem().string())};
    recipe.omega = share(root, "omega", recipe.omega);
    recipe.keep = share(root, "keep", recipe.keep);

    const toml::array* const axes = root["axis"].as_array();
    if (axes == nullptr || !axes->is_array_of_tables() || axes->size() > kMaxAxes) {
      fail(root, fmt::format("a recipe has 1 to {} [[axis]] tables", kMaxAxes));
    }
    for (const toml::node& node : *axes) {
      Axis next = axis(*node.as_table(), recipe.axes);
      if (next.name == "reference" || std::ranges::count(recipe.axes, next.name, &Axis::name) > 0) {
        fail(node, fmt::format("the name \"{}\" is taken", next.name));
      }
      recipe.axes.push_back(std::move(next));
    }
    return recipe;
  }

 private:
  [[noreturn]] void fail(const toml::node& where, std::string_view cause) const {
    throw Error("{}:{}: {}", origin_, where.source().begin.line, cause);
  }

  // A misspelt key must not leave its default in force.
  void allow_only(const toml::table& table, const std::vector<std::string_view>& keys) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(keys, key.str()) > 0) continue;
      fail(value, fmt::format("there is no key \"{}\" here; choose from: {}", key.str(),
                              fmt::join(keys, ", ")));
    }
  }

  const toml::node& required(const toml::table& table, std::string_view key) const {
    if (!table.contains(key)) fail(table, fmt::format("{} is missing", key));
    return *table.get(key);
  }

  std::string name(const toml::table& table, std::string_view key) const {
    const toml::node& node = required(table, key);
    std::string value = node.value_or(std::string());
    if (!is_display_name(value)) fail(node, fmt::format("{} is {}", key, kDisplayNameRule));
    return value;
  }

  double number(const toml::node& node) const {
    double value = node.is_number() ? node.value_or(double{NAN}) : NAN;
    if (const auto* text = node.as_string()) {
      const auto parts = split(text->get(), '/');
      const auto part = [&](size_t i) { return parse_number(trim(parts[i])).value_or(NAN); };
      if (parts.size() <= 2) value = part(0) / (parts.size() == 2 ? part(1) : 1);
    }
    if (!std::isfinite(value)) fail(node, "expected a number, or a fraction such as \"7/8\"");
    return value;
  }

  double share(const toml::table& table, std::string_view key, double otherwise) const {
    if (!table.contains(key)) return otherwise;
    const double value = number(*table.get(key));
    if (value < 0 || value > 1)
      fail(*table.get(key), fmt::format("{} is a share from 0 to 1", key));
    return value;
  }

  Level level(const toml::node& node) const {
    const toml::table* const table = node.as_table();
    if (table == nullptr) return {number(node)};
    allow_only(*table, {"level", "above_576_lines"});
    return {number(required(*table, "level")), number(required(*table, "above_576_lines"))};
  }

  std::vector<Level> ladder(const toml::table& table) const {
    allow_only(table, {"from", "to", "count", "spacing"});
    const double from = number(required(table, "from"));
    const double to = number(required(table, "to"));
    const size_t count = required(table, "count").value_or(size_t{0});
    const std::string spacing = table.contains("spacing") ? name(table, "spacing") : "linear";
    if (count < 2 || count > kMaxLevels)
      fail(table, fmt::format("count is from 2 to {}", kMaxLevels));
    if (spacing != "linear" && (spacing != "log" || from <= 0 || to <= 0)) {
      fail(table, R"(spacing is "linear", or "log" between positive ends)");
    }
    std::vector<Level> levels;
    for (size_t i = 0; i < count; ++i) {
      const double along = static_cast<double>(i) / static_cast<double>(count - 1);
      const double exact =
          spacing == "log" ? from * std::pow(to / from, along) : std::lerp(from, to, along);
      // Six digits read well, and hide the last bit in which maths libraries differ.
      levels.push_back({parse_number(fmt::format("{:.6g}", exact)).value_or(exact)});
    }
    return levels;
  }

  void count_levels(const toml::node& where, size_t count) {
    levels_ += count;
    if (levels_ > kMaxLevels)
      fail(where, fmt::format("a recipe has at most {} levels", kMaxLevels));
  }

  std::vector<Level> chain(const toml::node& node, const Axis& owner) {
    std::vector<Level> levels;
    if (const auto* table = node.as_table()) levels = ladder(*table);
    if (const auto* array = node.as_array()) {
      for (const toml::node& item : *array) levels.push_back(level(item));
    }
    if (levels.empty()) fail(node, "expected a list of levels");
    count_levels(node, levels.size());
    for (const Size frame : {Size{768, 576}, Size{1920, 1080}}) {
      try {
        check_chain(levels, owner, frame);
      } catch (const Error& error) {
        fail(node, fmt::format("axis {}: {}", owner.name, error.what()));
      }
    }
    return levels;
  }

  // Stability and critical points mean nothing unless each level is harsher than the one before.
  static void check_chain(const std::vector<Level>& levels, const Axis& owner, Size frame) {
    std::optional<double> before;
    for (const Level& level : levels) {
      const double value = level.for_frame(frame);
      if (const Launch line = owner.distortion->elements(value, owner.options, frame);
          !line.empty())
        line.check();
      const double neutral = owner.distortion->neutral_level;
      if (before && (value == *before || (value - *before) * (*before - neutral) < 0)) {
        throw Error(
            "{} follows {}, but levels run from mild to harsh; two directions need two lists, "
            "as in [[0.8, 0.6], [1.2, 1.4]]",
            value, *before);
      }
      before = value;
    }
  }

  void combine(const toml::table& table, const std::vector<Axis>& earlier, Axis& result) {
    allow_only(table, {"name", "distortion", "axes"});
    const toml::node& names = required(table, "axes");
    const auto takes = [&](Distortion::Input input) {
      return std::ranges::any_of(result.parts,
                                 [=](const Axis& part) { return part.distortion->input == input; });
    };
    if (!names.is_array() || names.as_array()->size() < 2 || names.as_array()->size() > kMaxAxes)
      fail(names, fmt::format("expected the names of 2 to {} earlier axes", kMaxAxes));
    for (const toml::node& item : *names.as_array()) {
      const auto part = std::ranges::find(earlier, item.value_or(std::string()), &Axis::name);
      if (part == earlier.end()) fail(item, "expected the name of an earlier axis");
      result.parts.push_back(*part);
      if (!part->parts.empty() || part->chains.size() != 1 ||
          part->chains[0].size() != result.parts[0].chains[0].size())
        fail(item,
             "axes are combined level by level, so each needs one list of levels, and all of one "
             "length");
    }
    if (takes(Distortion::Input::kAllFrames) && takes(Distortion::Input::kFewerFrames))
      fail(names, "compression cannot be combined with a frame rate");
    std::vector<Level>& levels = result.chains.emplace_back();
    while (levels.size() < result.parts[0].chains[0].size())
      levels.push_back({1.0 + static_cast<double>(levels.size())});
    count_levels(names, levels.size());
  }

  Axis axis(const toml::table& table, const std::vector<Axis>& earlier) {
    Axis result{.name = name(table, "name")};
    const std::string kind = name(table, "distortion");
    try {
      result.distortion = &find_distortion(kind);
    } catch (const Error& error) {
      fail(*table.get("distortion"), error.what());
    }
    if (result.distortion->input == Distortion::Input::kParts) {
      combine(table, earlier, result);
      return result;
    }
    std::vector<std::string_view> keys{"name", "distortion", "levels"};
    for (const std::string_view key : result.distortion->options) {
      keys.push_back(key);
      const toml::node* const value = table.get(key);
      if (value == nullptr) continue;
      result.options[std::string(key)] = value->is_string() ? name(table, key)
                                         : value->is_boolean()
                                             ? fmt::format("{}", value->value_or(false))
                                             : fmt::format("{}", number(*value));
    }
    allow_only(table, keys);

    const toml::node& levels = required(table, "levels");
    const toml::array* const list = levels.as_array();
    if (list != nullptr && !list->empty() && list->front().is_array()) {
      for (const toml::node& item : *list) result.chains.push_back(chain(item, result));
    } else {
      result.chains.push_back(chain(levels, result));
    }
    return result;
  }

  std::string origin_;
  size_t levels_ = 0;
};

}  // namespace

std::vector<Step> Axis::steps(size_t chain, size_t index, Size frame) const {
  if (parts.empty()) return {{distortion, chains[chain][index].for_frame(frame), options}};
  std::vector<Step> all;
  all.reserve(parts.size());
  for (const Axis& part : parts) all.push_back(part.steps(chain, index, frame).front());
  return all;
}

std::span<const BuiltInRecipe> built_in_recipes() {
  static constexpr std::array kRecipes{
      BuiltInRecipe{"dsurvd", "the detector paper's 53 conditions (default)",
                    embedded::kDsurvdRecipe},
      BuiltInRecipe{"dvsd",
                    "the tracker paper's defocus, exposure and frame rate: 19 conditions (default "
                    "for trackers alone)",
                    embedded::kDvsdRecipe},
      BuiltInRecipe{"quick", "three levels an axis: 13 conditions", embedded::kQuickRecipe},
  };
  return kRecipes;
}

Recipe load_recipe(const std::string& name_or_path) {
  const bool built_in =
      std::ranges::count(built_in_recipes(), name_or_path, &BuiltInRecipe::name) > 0;
  if (!built_in &&
      (fs::exists(name_or_path) || name_or_path.find_first_of("./") != std::string::npos)) {
    return RecipeReader(name_or_path).read(read_file(name_or_path, 1));
  }
  return RecipeReader(name_or_path)
      .read(find_by_name(built_in_recipes(), name_or_path, "recipe").toml);
}

}  // namespace dsv
