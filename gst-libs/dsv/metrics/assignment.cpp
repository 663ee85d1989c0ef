#include "dsv/metrics/assignment.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace dsv {
namespace {

// Crouse's method (2016) on a full matrix with no more rows than columns. Columns are visited in
// SciPy's order, and sums are taken in it, since those decide between equal totals.
class FullAssignment {
 public:
  FullAssignment(std::vector<double> costs, int rows, int columns)
      : costs_(std::move(costs)),
        row_dual_(rows),
        column_dual_(columns),
        column_of_(rows, -1),
        row_of_(columns, -1),
        reached_from_(columns) {
    for (int row = 0; row < rows; ++row) add_row(row);
  }

  int column_of(int row) const { return column_of_[row]; }

 private:
  void add_row(int added) {
    const size_t columns = row_of_.size();
    std::vector<int> open(columns);
    std::iota(open.rbegin(), open.rend(), 0);
    std::vector<double> distance(columns, HUGE_VAL);
    std::vector<int> closed;
    double reach = 0;
    for (int row = added; row >= 0; row = row_of_[closed.back()]) {
      size_t nearest = 0;
      for (size_t i = 0; i < open.size(); ++i) {
        const int column = open[i];
        const double through =
            reach + costs_[row * columns + column] - row_dual_[row] - column_dual_[column];
        if (through < distance[column]) {
          distance[column] = through;
          reached_from_[column] = row;
        }
        const double least = distance[open[nearest]];
        if (distance[column] < least || (distance[column] == least && row_of_[column] < 0))
          nearest = i;
      }
      reach = distance[open[nearest]];
      closed.push_back(std::exchange(open[nearest], open.back()));
      open.pop_back();
    }
    row_dual_[added] += reach;
    for (const int column : closed) {
      if (row_of_[column] >= 0) row_dual_[row_of_[column]] += reach - distance[column];
      column_dual_[column] -= reach - distance[column];
    }
    for (int column = closed.back(); column >= 0;) {
      const int row = row_of_[column] = reached_from_[column];
      std::swap(column, column_of_[row]);
    }
  }

  std::vector<double> costs_;
  std::vector<double> row_dual_;
  std::vector<double> column_dual_;
  std::vector<int> column_of_;
  std::vector<int> row_of_;
  std::vector<int> reached_from_;
};

}  // namespace

// Dijkstra's search for the cheapest chain of exchanges that makes room for the row. It ends at a
// free column, or at a row that goes without.
void Assignment::add_row(std::span<const Link> links, int row) {
  double cheapest = 0;
  int end_row = row;
  int end_link = -1;
  const auto reach_from = [&](int from, double distance) {
    if (distance < cheapest) std::tie(cheapest, end_row, end_link) = std::tuple(distance, from, -1);
    for (int link = row_start_[from]; link < row_start_[from + 1]; ++link) {
      Column& column = columns_[links[link].column];
      const double through = distance + column.price - links[link].weight;
      if (through >= cheapest || column.settled == row) continue;
      if (column.link < 0) {
        std::tie(cheapest, end_row, end_link) = std::tuple(through, from, link);
      } else if (column.search != row || through < column.distance) {
        std::tie(column.search, column.distance, column.reached_by) =
            std::tuple(row, through, link);
        queue_.emplace_back(-through, links[link].column);
        std::ranges::push_heap(queue_);
      }
    }
  };

  queue_.clear();
  settled_.clear();
  reach_from(row, 0);
  while (!queue_.empty() && -queue_.front().first < cheapest) {
    const int index = queue_.front().second;
    std::ranges::pop_heap(queue_);
    queue_.pop_back();
    Column& column = columns_[index];
    if (std::exchange(column.settled, row) == row) continue;
    settled_.push_back(index);
    const Link& holder = links[column.link];
    reach_from(holder.row, column.distance + holder.weight - column.price);
  }
  for (const int index : settled_) columns_[index].price += cheapest - columns_[index].distance;

  for (;;) {
    if (end_link >= 0) columns_[links[end_link].column].link = end_link;
    const int given_up = std::exchange(row_link_[end_row], end_link);
    if (end_row == row) return;
    end_link = columns_[links[given_up].column].reached_by;
    end_row = links[end_link].row;
  }
}

const std::vector<int>& Assignment::solve(std::span<const Link> links, int rows, int columns) {
  columns_.assign(columns, {});
  row_link_.assign(rows, -1);
  row_start_.assign(rows + 1, 0);
  for (const Link& link : links) ++row_start_[link.row + 1];
  std::partial_sum(row_start_.begin(), row_start_.end(), row_start_.begin());
  for (int row = 0; row < rows; ++row) add_row(links, row);
  chosen_.clear();
  std::ranges::copy_if(row_link_, std::back_inserter(chosen_), [](int link) { return link >= 0; });
  return chosen_;
}

// Whether a link that was passed over weighs as much as the one chosen in its row or column.
bool Assignment::has_tie(std::span<const Link> links) const {
  for (int link = 0; link < std::ssize(links); ++link) {
    for (const int rival : {row_link_[links[link].row], columns_[links[link].column].link}) {
      if (rival >= 0 && rival != link && links[rival].weight == links[link].weight) return true;
    }
  }
  return false;
}

const std::vector<int>& Assignment::solve_as_scipy(std::span<const Link> links, int rows,
                                                   int columns) {
  constexpr int kLargestFullSide = 1000;
  solve(links, rows, columns);
  const auto [fewer, more] = std::minmax(rows, columns);
  if (more > kLargestFullSide || !has_tie(links)) return chosen_;

  const auto place = [&](const Link& link) {
    return rows <= columns ? std::pair(link.row, link.column) : std::pair(link.column, link.row);
  };
  std::vector<double> costs(static_cast<size_t>(rows) * columns);
  for (const Link& link : links)
    costs[place(link).first * more + place(link).second] = -link.weight;
  const FullAssignment full(std::move(costs), fewer, more);
  chosen_.clear();
  for (int link = 0; link < std::ssize(links); ++link) {
    const auto [row, column] = place(links[link]);
    if (full.column_of(row) == column) chosen_.push_back(link);
  }
  return chosen_;
}

}  // namespace dsv
