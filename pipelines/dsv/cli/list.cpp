#include <fmt/format.h>

#include "cli/commands.h"
#include "dsv/detect/detector.h"
#include "dsv/support/lookup.h"

namespace dsv {

int list_command(const std::string& recipe) {
  if (!recipe.empty()) {
    fmt::print("{}", find_by_name(built_in_recipes(), recipe, "recipe").toml);
    return EXIT_SUCCESS;
  }
  fmt::print("Detectors\n");
  for (const DetectorKind& kind : detector_kinds())
    fmt::print("  {:<13}{}\n", kind.name, kind.description);
  fmt::print("\nRecipes (`dsv list --recipe NAME` prints one)\n");
  for (const BuiltInRecipe& built_in : built_in_recipes())
    fmt::print("  {:<13}{}\n", built_in.name, built_in.description);
  fmt::print("\nDistortions, for recipes\n");
  for (const Distortion& distortion : distortions()) {
    fmt::print(
        "  {:<13}levels: {}{}{}\n", distortion.name, distortion.level.label,
        distortion.options.empty() ? "" : "; options: ", fmt::join(distortion.options, ", "));
  }
  return EXIT_SUCCESS;
}

}  // namespace dsv
