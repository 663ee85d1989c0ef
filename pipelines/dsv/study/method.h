#pragma once

#include <span>

#include "study/provenance.h"

namespace dsv {

struct Method {
  std::string name;
  std::string spec;  // Without passwords.
  Launch elements;
  Provenance provenance;
  Json identity;                // All that decides its boxes, and no path of a model.
  bool foreign = false;         // A fragment or a program, which is the user's code.
  int copies = 0;               // The most that may run at once; 0 for no limit.
  double patience_seconds = 0;  // How long it may take over a frame before it gives up by itself.

  bool needs_own_job() const { return foreign || copies > 0; }
};

// A method is called by its name= if it has one, else by its detector, or by its whole spec if the
// detector runs more than once.
std::vector<Method> parse_methods(std::span<const std::string> specs, double timeout_seconds);

}  // namespace dsv
