#pragma once

#include "report/parts.h"

namespace dsv {

struct Table {
  struct Entry {
    std::string text;
    std::string aside;  // Such as an interval.
  };

  std::vector<std::string> header;
  std::vector<std::vector<Entry>> rows;
};

// Accuracy and stabilities, a row for each method.
Table summary_table(const Json& results, const Json& sequence);
// Paired differences, a row for each pair of methods.
Table comparison_table(const Json& results, const Json& sequence);
// The trackers' other figures on the clean video.
Table tracking_table(const Part& part);
// The paper's Table I.
Table statistics_table(const Json& sequence);
// A row for each condition.
Table cell_table(const Json& result);

std::string plain_text(const Table& table);
std::string html(const Table& table);
std::string latex(const Table& table);

// A row for each sequence, method, axis and level.
std::string results_csv(const Json& results);

}  // namespace dsv
