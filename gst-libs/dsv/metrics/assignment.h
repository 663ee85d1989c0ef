#pragma once

#include <span>
#include <vector>

namespace dsv {

// A row and a column that may be paired.
struct Link {
  int row;
  int column;
  double weight;  // Above 0.
};

// Pairs each row and column at most once, for the greatest total weight. It keeps its memory
// between calls. Links come in order of row; results are their indices, in the same order.
class Assignment {
 public:
  // The time depends on the links alone, not on rows times columns.
  const std::vector<int>& solve(std::span<const Link> links, int rows, int columns);

  // Where a row or a column has links of equal weight, gives of the equally good answers the one
  // that SciPy finds, up to 1000 rows and columns. TrackEval's counts depend on which it is.
  const std::vector<int>& solve_as_scipy(std::span<const Link> links, int rows, int columns);

 private:
  struct Column {
    double price = 0;
    double distance = 0;
    int link = -1;  // That holds it.
    int reached_by = -1;
    int search = -1;  // The row for which `distance` and `reached_by` hold.
    int settled = -1;
  };

  void add_row(std::span<const Link> links, int row);
  bool has_tie(std::span<const Link> links) const;

  std::vector<Column> columns_;
  std::vector<int> row_start_;
  std::vector<int> row_link_;
  std::vector<std::pair<double, int>> queue_;
  std::vector<int> settled_;
  std::vector<int> chosen_;
};

}  // namespace dsv
