#include "dsv/labels/mot.h"

#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

#include "dsv/labels/number_table.h"

namespace dsv {
namespace {

enum Column { kFrame, kId, kLeft, kTop, kWidth, kHeight, kFlagOrScore, kClass, kVisibility };

constexpr const char* kLayout = "MOT rows are frame, id, left, top, width, height, flag or score";
constexpr int kLastClass = 13;
constexpr double kMaxCoordinate = 1e6;

// Columns are read by position, so a header that puts them otherwise must not pass unnoticed.
void check_header(std::span<const std::string> header) {
  static constexpr std::array<std::string_view, 7> kNames{" frame frame_id frameid frame_number ",
                                                          " id track_id trackid track object_id ",
                                                          " left bb_left x x1 xmin x_min ",
                                                          " top bb_top y y1 ymin y_min ",
                                                          " width bb_width w ",
                                                          " height bb_height h ",
                                                          " conf confidence score flag "};
  constexpr std::string_view kOtherGeometry =
      " x2 y2 xmax ymax x_max y_max right bottom cx cy xc yc x_center y_center ";
  for (size_t column = 0; column < std::min(header.size(), kNames.size()); ++column) {
    std::string name = header[column];
    std::ranges::replace(name, ' ', '_');
    const auto lists_it = [&](std::string_view names) {
      return names.find(" " + name + " ") != std::string_view::npos;
    };
    if (lists_it(kOtherGeometry) ||
        (std::ranges::any_of(kNames, lists_it) && !lists_it(kNames[column]))) {
      throw Error("the header calls column {} \"{}\", but {}", column + 1, name, kLayout);
    }
  }
}

int whole_number(double value, int lowest, int highest, std::string_view what) {
  if (!(value >= lowest && value <= highest) || value != std::floor(value)) {
    throw Error("the {} is {}, not a whole number from {} to {}", what, value, lowest, highest);
  }
  return static_cast<int>(value);
}

class MotReader {
 public:
  explicit MotReader(MotContent content) : content_(content) {}

  void take(const TableRow& row) {
    const auto& values = row.values;
    if (columns_ == 0) check_header(row.header);
    const size_t needed = content_ == MotContent::kTruth ? kHeight + 1 : kFlagOrScore + 1;
    if (values.size() < needed) {
      throw Error("the row has {} columns, but {}", values.size(), kLayout);
    }
    // Such as a file cut off in mid-row, or decimal commas between commas.
    if (columns_ != 0 && values.size() != columns_) {
      throw Error("the row has {} columns and those before it {}", values.size(), columns_);
    }
    columns_ = values.size();

    const bool absent = !(values[kWidth] > 0 && values[kHeight] > 0) || std::isnan(values[kLeft]) ||
                        std::isnan(values[kTop]);
    file_.absent_rows += absent ? 1 : 0;
    if (absent && !(values[kFrame] >= 0)) return;
    const int frame = whole_number(values[kFrame], 0, kMaxFrameNumber, "frame");
    Boxes& boxes = file_.frames[frame];
    if (absent) return;
    boxes.push_back(box_of(values));
    if (boxes.back().id != -1) identities_.emplace_back(frame, boxes.back().id, row.line);
  }

  MotFile finish(const fs::path& path) {
    std::ranges::sort(identities_);
    for (size_t i = 1; i < identities_.size(); ++i) {
      const auto [frame, id, line] = identities_[i];
      const auto [earlier_frame, earlier_id, earlier_line] = identities_[i - 1];
      if (frame != earlier_frame || id != earlier_id) continue;
      throw Error(
          "{}:{}: id {} is in frame {} twice, first on line {}; boxes with no identity "
          "take id -1",
          path.string(), line, id, frame, earlier_line);
    }
    for (auto& [frame, boxes] : file_.frames) {
      for (Box& box : boxes) {
        if (!has_classes_) box.class_id = kPedestrianClass;
        if (!has_classes_ || box.visibility < 0) box.visibility = 1;
        box.ignore = box.ignore || box.class_id != kPedestrianClass;
      }
    }
    return std::move(file_);
  }

 private:
  Box box_of(std::span<const double> values) {
    const auto coordinate = [&](Column column) {
      if (std::abs(values[column]) > kMaxCoordinate) {
        throw Error("{} in column {} is too large for a pixel position", values[column],
                    column + 1);
      }
      return static_cast<float>(values[column]);
    };
    Box box{coordinate(kLeft), coordinate(kTop), coordinate(kWidth), coordinate(kHeight)};
    box.id = whole_number(values[kId], -1, INT32_MAX, "id");
    const auto flag_or_score =
        static_cast<float>(columns_ > kFlagOrScore ? values[kFlagOrScore] : 1);
    if (!std::isfinite(flag_or_score)) throw Error("column 7 is not a finite number; {}", kLayout);
    if (content_ == MotContent::kResults) {
      box.score = flag_or_score;
      return box;
    }
    box.ignore = flag_or_score == 0;
    // MOT15 has world coordinates, or -1, in these two columns. Only the values tell.
    const double class_id = columns_ > kClass ? values[kClass] : kPedestrianClass;
    const double visibility = columns_ > kVisibility ? values[kVisibility] : 1;
    if (class_id == std::floor(class_id) && class_id >= -1 && class_id <= kLastClass &&
        (visibility == -1 || (visibility >= 0 && visibility <= 1))) {
      box.class_id = std::max(static_cast<int>(class_id), kPedestrianClass);
      box.visibility = static_cast<float>(visibility);
    } else {
      has_classes_ = false;
    }
    return box;
  }

  MotContent content_;
  MotFile file_;
  size_t columns_ = 0;
  bool has_classes_ = true;
  std::vector<std::tuple<int, int, int>> identities_;  // Frame, id and line.
};

}  // namespace

MotFile read_mot(const fs::path& path, MotContent content) {
  MotReader reader(content);
  read_number_table(path, [&](const TableRow& row) { reader.take(row); });
  return reader.finish(path);
}

int frame_step(const BoxesByFrame& frames) {
  constexpr size_t kEnoughToTell = 20;
  if (frames.size() < kEnoughToTell) return 1;
  int step = 0;
  for (const auto& [frame, boxes] : frames) step = std::gcd(step, frame - frames.begin()->first);
  return step;
}

}  // namespace dsv
