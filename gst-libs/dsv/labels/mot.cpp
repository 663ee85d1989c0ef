#include "dsv/labels/mot.h"

#include <array>
#include <cmath>
#include <tuple>

namespace dsv {
namespace {

enum Column {
  kFrame,
  kId,
  kLeft,
  kTop,
  kWidth,
  kHeight,
  kFlagOrScore,
  kClass,
  kVisibility,
  kColumns
};

constexpr const char* kLayout = "MOT rows are frame, id, left, top, width, height, flag or score";
constexpr int kLastClass = 13;

using Places = std::array<size_t, kColumns>;
using Values = std::array<double, kColumns>;

// Columns are in MOT's order unless a header puts them otherwise.
Places place_columns(const TableRow& first_row) {
  // MOT15's own header has both bb_left and x.
  static constexpr std::array<std::string_view, kColumns> kNames{
      "frame frame_id frameid frame_number",
      "id track_id trackid track object_id",
      "bb_left left xmin x_min x1 x",
      "bb_top top ymin y_min y1 y",
      "bb_width width w",
      "bb_height height h",
      "conf confidence score flag",
      "class class_id",
      "visibility vis"};
  const auto header = first_row.header;
  const size_t other =
      find_column(header, "x2 y2 xmax ymax x_max y_max right bottom cx cy xc yc x_center y_center");
  if (other <= kHeight)
    throw Error("the header calls column {} \"{}\", but {}", other + 1, header[other], kLayout);

  Places named{};
  Places by_position{};
  bool reordered = false;
  for (size_t column = 0; column < kColumns; ++column) {
    named[column] = find_column(header, kNames[column]);
    by_position[column] = column < first_row.fields.size() ? column : kNoColumn;
    reordered = reordered || (named[column] != kNoColumn && named[column] != column);
  }
  const Places& places = reordered ? named : by_position;
  for (const Column needed : {kFrame, kLeft, kTop, kWidth, kHeight}) {
    if (places[needed] != kNoColumn) continue;
    if (!reordered) throw Error("the row has {} columns, but {}", first_row.fields.size(), kLayout);
    throw Error("the header has no column \"{}\", and is not in order: {}",
                split(kNames[needed], ' ')[0], kLayout);
  }
  return places;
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
    if (columns_ == 0) start(row);
    // Such as a file cut off in mid-row, or decimal commas between commas.
    if (row.header.empty() ? row.fields.size() != columns_
                           : row.fields.size() > std::max(columns_, row.header.size())) {
      throw Error("the row has {} columns and the first {}", row.fields.size(), columns_);
    }
    Values values{0, -1, 0, 0, 0, 0, 1, kPedestrianClass, 1};
    for (size_t column = 0; column < kColumns; ++column) {
      if (places_[column] == kNoColumn) continue;
      if (places_[column] >= row.fields.size())
        throw Error("the row ends before column {}", places_[column] + 1);
      values[column] = row.number(places_[column]);
    }

    // TrackEval counts a track's box that has no area as a false positive.
    const bool may_be_flat = content_ == MotContent::kTracks && values[kFrame] >= 0;
    const bool absent = std::isnan(values[kLeft]) || std::isnan(values[kTop]) ||
                        std::isnan(values[kWidth]) || std::isnan(values[kHeight]) ||
                        !(may_be_flat || (values[kWidth] > 0 && values[kHeight] > 0));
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
  void start(const TableRow& first_row) {
    columns_ = first_row.fields.size();
    places_ = place_columns(first_row);
    if (content_ == MotContent::kTruth) return;
    if (content_ == MotContent::kResults && places_[kFlagOrScore] == kNoColumn)
      throw Error("there is no column of scores; {}", kLayout);
    places_[kClass] = places_[kVisibility] = kNoColumn;
  }

  Box box_of(const Values& values) {
    const auto coordinate = [&](Column column) {
      return pixel_position(values[column], places_[column]);
    };
    Box box{coordinate(kLeft), coordinate(kTop), coordinate(kWidth), coordinate(kHeight)};
    box.id = whole_number(values[kId], -1, INT32_MAX, "id");
    const auto flag_or_score = static_cast<float>(values[kFlagOrScore]);
    if (!std::isfinite(flag_or_score)) throw Error("the flag or score is not a finite number");
    if (content_ != MotContent::kTruth) {
      box.score = flag_or_score;
      return box;
    }
    box.ignore = flag_or_score == 0;
    // MOT15 has world coordinates, or -1, in these two columns. Only the values tell.
    const double class_id = values[kClass];
    const double visibility = values[kVisibility];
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
  Places places_{};
  bool has_classes_ = true;
  std::vector<std::tuple<int, int, int>> identities_;  // Frame, id and line.
};

}  // namespace

MotFile read_mot(const NumberTable& table, MotContent content) {
  MotReader reader(content);
  table.for_each_row([&](const TableRow& row) { reader.take(row); });
  return reader.finish(table.path());
}

std::optional<FrameGrid> find_grid(const BoxesByFrame& frames) {
  constexpr size_t kFewestFrames = 8;
  constexpr size_t kFewestAtStepTwo = 20;
  if (frames.size() < kFewestFrames) return FrameGrid{};
  std::vector<FrameGrid> gaps;
  for (auto frame = frames.begin(), next = std::next(frame); next != frames.end();
       ++frame, ++next) {
    gaps.push_back({next->first - frame->first, frame->first});
  }
  std::ranges::stable_sort(gaps, {}, &FrameGrid::step);
  const FrameGrid usual = gaps[gaps.size() / 10];
  if (usual.step == 1 || (usual.step == 2 && frames.size() < kFewestAtStepTwo)) return FrameGrid{};
  const size_t on_grid =
      std::ranges::count_if(frames, [&](const auto& frame) { return usual.contains(frame.first); });
  return 10 * on_grid >= 9 * frames.size() ? std::optional(usual) : std::nullopt;
}

}  // namespace dsv
