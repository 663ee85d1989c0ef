#include "dsv/labels/trajectory.h"

#include <cmath>
#include <numeric>

#include "dsv/labels/trajectory_formats.h"
#include "dsv/support/text.h"

namespace dsv {
namespace {

constexpr size_t kBoxColumns = std::tuple_size_v<BoxRow>;
constexpr size_t kPolygonColumns = std::tuple_size_v<PolygonRow>;
constexpr const char* kLayouts =
    "a line is left, top, width, height (OTB); left, top, right, bottom (TLD); or four corners";

// One of otb_box and tld_box; null where the evidence does not tell.
using Format = std::optional<Box> (*)(const BoxRow&);

struct Line {
  int frame;
  PolygonRow numbers;

  BoxRow box() const { return {numbers[0], numbers[1], numbers[2], numbers[3]}; }
};

// The lines of a file, before it is known what their numbers mean.
class Lines {
 public:
  explicit Lines(const NumberTable& table) {
    table.for_each_row([&](const TableRow& row) { take(row); });
  }

  int count = 0;
  size_t columns = 0;
  Format by_header = nullptr;
  std::vector<Line> filled;  // Without those that mean "no box" in any format.

 private:
  void take(const TableRow& row) {
    if (count == 0) read_header(row.header);
    if (++count > kMaxFrameNumber) throw Error("there are over {} lines", kMaxFrameNumber);
    require_no_gap(row.line);

    const size_t size = row.fields.size();
    if (size != kBoxColumns && size != kBoxColumns + 1 && size != kPolygonColumns)
      throw Error("the row has {} columns, but {}", size, kLayouts);
    Line line{count, {}};
    const auto numbers =
        std::span(line.numbers).first(size == kPolygonColumns ? size : kBoxColumns);
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = pixel_position(row.number(places_[i]), places_[i]);
    if (std::ranges::any_of(numbers, [](float value) { return std::isnan(value); }) ||
        std::ranges::all_of(numbers,
                            [&](float value) { return value == std::min(numbers[0], 0.F); }))
      return;

    if (columns == 0) columns = size;
    if (size != columns) throw Error("the row has {} columns and the first {}", size, columns);
    // Such as a frame number before the box.
    if (size == kBoxColumns + 1 && std::abs(row.number(kBoxColumns)) > 1)
      throw Error("the row has 5 columns and the last is no confidence, but {}", kLayouts);
    filled.push_back(line);
  }

  void read_header(std::span<const std::string> header) {
    if (header.size() > kBoxColumns + 1) return;
    const size_t centre = find_column(header, "cx cy xc yc x_center y_center");
    if (centre != kNoColumn)
      throw Error("the header calls column {} \"{}\", but {}", centre + 1, header[centre],
                  kLayouts);
    const size_t width = find_column(header, "bb_width width w");
    const bool sizes = width != kNoColumn;
    const std::array named{
        find_column(header, "bb_left left xmin x_min x1 x l"),
        find_column(header, "bb_top top ymin y_min y1 y t"),
        sizes ? width : find_column(header, "right xmax x_max x2 r"),
        find_column(header, sizes ? "bb_height height h" : "bottom ymax y_max y2 b")};
    if (std::ranges::max(named) >= kBoxColumns) return;
    std::ranges::copy(named, places_.begin());
    by_header = sizes ? otb_box : tld_box;
  }

  // A spreadsheet saves a row of NaN as an empty one. Passing over it would shift all that follow.
  void require_no_gap(int line) {
    const int step = line - std::exchange(last_line_, line);
    if (count == 2) line_step_ = std::min(step, 2);
    if (count == 1 || step == line_step_) return;
    throw Error(
        "an empty row or a comment stands before this line or the second, and each line is a "
        "frame. Delete it; or, for a frame with no box, write NaN,NaN,NaN,NaN");
  }

  std::array<size_t, kPolygonColumns> places_{0, 1, 2, 3, 4, 5, 6, 7};
  int last_line_ = 0;
  int line_step_ = 1;  // 2 in a file that is double-spaced throughout.
};

Format by_extension(const fs::path& path) {
  const std::string name = lower_case(path.filename().string()) + ".";
  if (name.find(".otb.") != std::string::npos) return otb_box;
  return name.find(".tld.") != std::string::npos ? tld_box : nullptr;
}

// A tracker begins on or near a true box.
Format by_start(const BoxRow& first, const Boxes& starts) {
  const auto best_overlap = [&](Format format) {
    double best = 0;
    if (const auto box = format(first)) {
      for (const Box& start : starts) best = std::max(best, intersection_over_union(*box, start));
    }
    return best;
  };
  constexpr double kNear = 0.4;
  const double otb = best_overlap(otb_box);
  const double tld = best_overlap(tld_box);
  if (std::max(otb, tld) < kNear || otb == tld) return nullptr;
  return otb > tld ? otb_box : tld_box;
}

// As the data sets name their files.
Format by_names(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  if (name.starts_with("groundtruth_rect")) return otb_box;
  return fs::exists(path.parent_path() / "init.txt") ? tld_box : nullptr;
}

// Read wrongly, a box's size changes as much as its place does.
Format by_steadiness(std::span<const Line> lines) {
  const auto count = static_cast<double>(lines.size());
  const auto change_of_size = [&](double share_of_corner) {
    double squares = 0;
    for (const size_t axis : {0, 1}) {
      const auto size = [&](const Line& line) {
        return line.numbers[axis + 2] - share_of_corner * line.numbers[axis];
      };
      double sum = 0;
      for (const Line& line : lines) sum += size(line);
      for (const Line& line : lines) squares += std::pow(size(line) - sum / count, 2);
    }
    return squares;
  };
  // A few lines may be steady by chance, and a change of under a pixel says nothing.
  const double factor = std::max(10.0, 400 / count);
  const double otb = change_of_size(0);
  const double tld = change_of_size(1);
  if (count < 3 || std::max(otb, tld) < count) return nullptr;
  if (tld > factor * otb) return otb_box;
  return otb > factor * tld ? tld_box : nullptr;
}

// The surest evidence comes first.
Format tell_format(const Lines& lines, const fs::path& path, const Boxes& starts) {
  const size_t only_otb = std::ranges::count_if(
      lines.filled, [](const Line& line) { return otb_box(line.box()) && !tld_box(line.box()); });
  const auto otb_if = [](bool sure) { return sure ? otb_box : nullptr; };
  for (const Format format :
       {by_extension(path), lines.by_header, otb_if(10 * only_otb > lines.filled.size()),
        by_start(lines.filled.front().box(), starts), by_names(path), by_steadiness(lines.filled),
        otb_if(only_otb > 0)}) {
    if (format != nullptr) return format;
  }
  throw Error(
      "the rows of {0} may be left, top, width, height (OTB) or left, top, right, bottom (TLD). "
      "Name the file {1}.otb.txt or {1}.tld.txt, or give it such a header",
      path.string(), path.stem().string());
}

}  // namespace

bool holds_trajectory(const NumberTable& table) {
  constexpr size_t kSampleRows = 1000;
  size_t columns = 0;
  bool names_frames = false;
  std::vector<PolygonRow> rows;
  table.for_each_row(
      [&](const TableRow& row) {
        if (columns == 0) names_frames = find_column(row.header, "frame frame_id") != kNoColumn;
        columns = std::max(columns, row.fields.size());
        if (names_frames || row.fields.size() != kPolygonColumns || row.header.size() > columns)
          return;
        PolygonRow corners{};
        for (size_t i = 0; i < corners.size(); ++i)
          corners[i] = static_cast<float>(row.number_or_nan(i));
        if (!std::isnan(std::reduce(corners.begin(), corners.end())) && polygon_box(corners))
          rows.push_back(corners);
      },
      kSampleRows);
  return !names_frames &&
         (columns == kBoxColumns || (columns == kPolygonColumns && are_polygons(rows)));
}

Trajectory read_trajectory(const NumberTable& table, const Boxes& starts) {
  const Lines lines(table);
  Trajectory target{.lines = lines.count};
  if (lines.filled.empty()) return target;
  const bool polygons = lines.columns == kPolygonColumns;
  if (polygons && !holds_trajectory(table))
    throw Error("the 8 columns of {} are not the corners of a box", table.path().string());
  const Format format = polygons ? nullptr : tell_format(lines, table.path(), starts);
  for (const Line& line : lines.filled) {
    auto box = polygons ? polygon_box(line.numbers) : format(line.box());
    if (!box) continue;
    box->id = kTargetId;
    target.frames.emplace_hint(target.frames.end(), line.frame, Boxes{*box});
  }
  return target;
}

}  // namespace dsv
