#pragma once

#include <span>

#include "study/provenance.h"

namespace dsv {

struct Method {
  std::string name;
  std::string spec;
  Launch elements;
  Provenance provenance;
  Json identity;  // All that decides its boxes, and no path of a model.
};

// Each spec is NAME or NAME:property=value,... A method is called by its name= if it has one,
// else by its detector, or by its whole spec if the detector runs more than once.
std::vector<Method> parse_methods(std::span<const std::string> specs, double timeout_seconds);

}  // namespace dsv
