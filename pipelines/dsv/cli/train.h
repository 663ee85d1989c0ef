#pragma once

#include <CLI/CLI.hpp>

namespace dsv {

// Adds `dsv train`, which runs within app.parse() and throws if it fails.
void add_train(CLI::App& app);

}  // namespace dsv
