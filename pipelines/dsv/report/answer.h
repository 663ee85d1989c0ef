#pragma once

#include "report/view.h"

// The results in plain words, for the terminal and the report.
namespace dsv {

struct Answer {
  struct Limit {
    std::string text;
    std::string detail;  // How sure it is, and what comes next.
  };

  std::string headline;
  std::vector<Limit> limits;  // One for each chain.
};

Answer answer_for(const Json& results, const Json& result);

std::string describe_sequence(const Json& sequence);

// For each pair of methods, which differences are more than noise.
std::vector<std::string> comparison_sentences(const Json& results, const Json& sequence);

std::vector<std::string> failed_cells(const Json& results, const Json& sequence);

}  // namespace dsv
