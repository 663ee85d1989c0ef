#include <fmt/format.h>

#include "cli/commands.h"
#include "dsv/detect/model_files.h"
#include "dsv/support/lookup.h"
#include "dsv/track/tracker.h"
#include "study/spec.h"

namespace dsv {
namespace {

std::string_view readiness(const DetectorKind& kind) {
  if (kind.published == nullptr) return "ready";
  try {
    resolve_model(kind, {});
    return "ready";
  } catch (const Error&) {
    return fs::exists(published_path(kind)) ? "damaged" : "missing";
  }
}

}  // namespace

int list_command(const std::string& recipe) {
  if (!recipe.empty()) {
    fmt::print("{}", find_by_name(built_in_recipes(), recipe, "recipe").toml);
    return EXIT_SUCCESS;
  }
  fmt::print("Detectors (`dsv fetch NAME` gets a missing model)\n");
  for (const DetectorKind& kind : detector_kinds())
    fmt::print("  {:<14}{:<9}{}\n", kind.name, readiness(kind), kind.description);
  fmt::print("  {:<14}{:<9}{}\n", kFragmentKind, "ready", "Your own elements: pipeline:FRAGMENT");
  fmt::print("\nTrackers\n");
  for (const TrackerKind& kind : tracker_kinds())
    fmt::print("  {:<14}{}\n", kind.name, kind.description);
  fmt::print("\nRecipes (`dsv list --recipe NAME` prints one)\n");
  for (const BuiltInRecipe& built_in : built_in_recipes())
    fmt::print("  {:<14}{}\n", built_in.name, built_in.description);
  fmt::print("\nDistortions, for recipes\n");
  for (const Distortion& distortion : distortions()) {
    fmt::print(
        "  {:<14}levels: {}{}{}\n", distortion.name, distortion.level.label,
        distortion.options.empty() ? "" : "; options: ", fmt::join(distortion.options, ", "));
  }
  return EXIT_SUCCESS;
}

}  // namespace dsv
