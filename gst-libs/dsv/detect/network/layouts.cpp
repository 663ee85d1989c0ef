#include "dsv/detect/network/layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "dsv/support/lookup.h"

namespace dsv::network {
namespace {

constexpr int kBoxColumns = 4;
constexpr int kAnchorsPerCell = 3;

// COCO's own numbers for its 80 classes run from 1, the person, to 90. DETR adds "no object".
constexpr int kCocoClasses = 80;
constexpr int kCocoNumbers = 91;

// An output with a row for each candidate.
struct Table {
  const Tensor* tensor;
  int64_t rows;
  int64_t columns;
  bool transposed = false;
  int first_box_column = 0;

  float at(int64_t row, int64_t column) const {
    return tensor->values[transposed ? column * rows + row : row * columns + column];
  }
  std::array<float, 4> box(int64_t row) const {
    const int first = first_box_column;
    return {at(row, first), at(row, first + 1), at(row, first + 2), at(row, first + 3)};
  }
  Table turned() const { return {tensor, columns, rows, !transposed}; }
  bool named(std::string_view word) const {
    return lower_case(tensor->name).find(word) != std::string::npos;
  }
};

// Feature maps and masks, which some exports add, are left out.
std::vector<Table> tables_in(const Tensors& outputs) {
  std::vector<Table> tables;
  for (const Tensor& output : outputs) {
    const Shape& shape = output.shape;
    if (shape.size() == 1) tables.push_back({&output, shape[0], 1});
    if (shape.size() == 2) tables.push_back({&output, shape[0], shape[1]});
    if (shape.size() == 3 && shape[0] == 1) tables.push_back({&output, shape[1], shape[2]});
  }
  return tables;
}

void require_fit(bool fits, std::string_view expected) {
  if (!fits) throw Error("the layout needs {}", expected);
}

Table only_table(const Question& question, int least_columns, std::string_view expected) {
  const std::vector<Table> tables = tables_in(question.outputs);
  require_fit(tables.size() == 1 && tables[0].columns >= least_columns, expected);
  return tables[0];
}

int64_t class_column(const Question& question, const Table& table, int first, int usual = 0) {
  const int wanted = question.person_class >= 0 ? question.person_class : usual;
  if (wanted >= table.columns - first)
    throw Error("person-class={} is not among its {} classes", wanted, table.columns - first);
  return first + wanted;
}

template <class Score>
Candidates each_row(const Table& boxes, bool overlapping, const Score& score) {
  Candidates found{.overlapping = overlapping};
  for (int64_t row = 0; row < boxes.rows; ++row) {
    if (const std::optional<float> value = score(row))
      found.all.push_back({boxes.box(row), *value});
  }
  return found;
}

Size grid_of(Size input, int stride) {
  return {(input.width + stride - 1) / stride, (input.height + stride - 1) / stride};
}

// The strides of the usual set of grids that has this many cells; empty if none has.
std::vector<int> strides_for(int64_t cells, Size input) {
  for (const std::vector<int>& strides :
       {std::vector{8, 16, 32}, {8, 16, 32, 64}, {4, 8, 16, 32}, {16, 32}}) {
    int64_t total = 0;
    for (const int stride : strides) total += grid_of(input, stride).area();
    if (total == cells) return strides;
  }
  return {};
}

bool is_grid(int64_t cells, Size input) { return !strides_for(cells, input).empty(); }

// Centres in pixels average half the width; offsets within a cell, about 0.5.
bool has_cell_offsets(const Table& table, Size input) {
  double sum = 0;
  for (int64_t row = 0; row < table.rows; ++row) sum += table.at(row, 0);
  return sum < static_cast<double>(table.rows) * input.width / 4;
}

Candidates read_yolov5(const Question& question) {
  const Table table = only_table(question, kBoxColumns + 2, "one output [1, N, 5 + classes]");
  const int64_t person = class_column(question, table, kBoxColumns + 1);
  return each_row(table, true,
                  [&](int64_t row) { return table.at(row, kBoxColumns) * table.at(row, person); });
}

Candidates read_yolox(const Question& question) {
  Candidates found = read_yolov5(question);
  const Table table = tables_in(question.outputs).front();
  if (!has_cell_offsets(table, question.input)) return found;
  const std::vector<int> strides = strides_for(table.rows, question.input);
  require_fit(!strides.empty(), "a row for each cell of its grids");
  auto candidate = found.all.begin();
  for (const int stride : strides) {
    const Size grid = grid_of(question.input, stride);
    const auto step = static_cast<float>(stride);
    for (int row = 0; row < grid.height; ++row) {
      for (int column = 0; column < grid.width; ++column) {
        auto& [x, y, width, height] = (candidate++)->numbers;
        x = (x + static_cast<float>(column)) * step;
        y = (y + static_cast<float>(row)) * step;
        width = std::exp(width) * step;
        height = std::exp(height) * step;
      }
    }
  }
  return found;
}

Candidates read_yolov8(const Question& question) {
  constexpr std::string_view kExpected = "one output [1, 4 + classes, N]";
  Table table = only_table(question, 1, kExpected);
  if (is_grid(table.columns, question.input) ||
      (!is_grid(table.rows, question.input) && table.columns > table.rows)) {
    table = table.turned();
  }
  require_fit(table.columns > kBoxColumns, kExpected);
  const int64_t person = class_column(question, table, kBoxColumns);
  return each_row(table, true, [&](int64_t row) { return table.at(row, person); });
}

// As OpenCV decodes it: the classes' scores include the objectness.
Candidates read_darknet(const Question& question) {
  Candidates found{.overlapping = true};
  const std::vector<Table> tables = tables_in(question.outputs);
  for (const Table& table : tables) {
    require_fit(table.columns >= kBoxColumns + 2, "outputs [N, 5 + classes]");
    const int64_t person = class_column(question, table, kBoxColumns + 1);
    std::ranges::copy(each_row(table, true, [&](int64_t row) { return table.at(row, person); }).all,
                      std::back_inserter(found.all));
  }
  require_fit(!tables.empty(), "a [yolo] layer");
  return found;
}

std::optional<float> score_if(bool wanted, float score) {
  return wanted ? std::optional(score) : std::nullopt;
}

// Each row has one class, and the network has done its own suppression.
template <class ClassOf>
Candidates rows_of_class(const Table& boxes, int person, const ClassOf& class_of,
                         const Table& scores, int score_column) {
  std::map<int, int> confident;
  Candidates found = each_row(boxes, false, [&](int64_t row) {
    const float kind = class_of(row);
    require_fit(kind == std::round(kind) && std::abs(kind) < 1e6F, "whole numbers for classes");
    const float score = scores.at(row, score_column);
    if (score >= 0.5F) ++confident[static_cast<int>(kind)];
    return score_if(static_cast<int>(kind) == person, score);
  });
  found.confident_by_class = std::move(confident);
  found.person_class = person;
  return found;
}

// YOLOv7's rows are batch, box, class and score.
bool has_batch_column(const Table& table) {
  return table.tensor->shape.size() == 2 && table.columns == kBoxColumns + 3;
}

Candidates read_end_to_end(const Question& question) {
  constexpr int kClassColumn = kBoxColumns + 1;
  const std::vector<Table> tables = tables_in(question.outputs);
  const bool labels_apart = tables.size() == 2 && tables[0].columns == kClassColumn &&
                            std::ssize(tables[1].tensor->values) == tables[0].rows;
  const Table table = labels_apart ? tables[0]
                                   : only_table(question, kClassColumn,
                                                "one output [1, N, 6] of box, score and class");
  const int person = std::max(question.person_class, 0);
  const auto class_of = [&](int64_t row) {
    if (labels_apart) return tables[1].tensor->values[row];
    return table.columns > kClassColumn ? table.at(row, kClassColumn) : static_cast<float>(person);
  };
  Table boxes = table;
  boxes.first_box_column = has_batch_column(table) ? 1 : 0;
  Candidates found = rows_of_class(boxes, person, class_of, table,
                                   has_batch_column(table) ? kClassColumn + 1 : kBoxColumns);
  require_fit(
      std::ranges::none_of(found.all, [](const Candidate& each) { return each.score > 1.001F; }),
      "scores from 0 to 1");
  return found;
}

// Outputs that hold boxes, scores and perhaps classes apart.
struct Parts {
  Table boxes;
  Table scores;  // One column, or one for each class.
  std::optional<Table> labels;
};

std::optional<Parts> parts_in(const Tensors& outputs) {
  std::vector<Table> tables = tables_in(outputs);
  std::erase_if(tables, [](const Table& table) {
    return table.tensor->values.size() == 1 && (table.named("num") || table.named("count"));
  });
  // The first that fits, unless several do and none of them has the word in its name.
  const auto take = [&](const auto& fits, std::string_view word) -> std::optional<Table> {
    auto found = std::ranges::find_if(tables, fits);
    if (std::ranges::count_if(tables, fits) > 1) {
      found = std::ranges::find_if(
          tables, [&](const Table& table) { return fits(table) && table.named(word); });
    }
    if (found == tables.end()) return std::nullopt;
    const Table table = *found;
    tables.erase(found);
    return table;
  };
  const auto boxes = take([](const Table& table) { return table.columns == kBoxColumns; }, "box");
  if (!boxes) return std::nullopt;
  for (Table& table : tables) {
    if (table.rows == 1 && table.columns == boxes->rows) table = table.turned();
    if (table.rows != boxes->rows) return std::nullopt;
  }
  const auto labels = take(
      [](const Table& table) {
        return table.columns == 1 && !table.named("score") &&
               (table.tensor->integers || table.named("label") || table.named("class"));
      },
      "label");
  if (tables.size() != 1 || (labels && tables[0].columns != 1)) return std::nullopt;
  return Parts{*boxes, tables[0], labels};
}

bool sums_to_one(const Table& scores) {
  for (int64_t row = 0; row < scores.rows; ++row) {
    float sum = 0;
    for (int64_t column = 0; column < scores.columns; ++column) sum += scores.at(row, column);
    if (std::abs(sum - 1) > 1e-3F) return false;
  }
  return scores.rows > 0;
}

Candidates read_boxes(const Question& question) {
  const std::optional<Parts> parts = parts_in(question.outputs);
  require_fit(parts.has_value(), "boxes [N, 4], scores [N] and perhaps labels [N]");
  const Table& scores = parts->scores;
  if (scores.columns > 1) {
    if (question.person_class < 0 && sums_to_one(scores))
      throw Error("its classes' scores sum to 1, so one may be the background; set person-class");
    const int64_t person = class_column(question, scores, 0);
    return each_row(parts->boxes, true, [&](int64_t row) { return scores.at(row, person); });
  }
  // torchvision, which has no batch in its outputs, and TensorFlow count the background as class 0.
  const bool has_background = parts->labels && (parts->boxes.tensor->shape.size() == 2 ||
                                                parts->labels->named("detection_classes"));
  const int person = question.person_class >= 0 ? question.person_class : has_background ? 1 : 0;
  const auto class_of = [&](int64_t row) {
    return parts->labels ? parts->labels->at(row, 0) : static_cast<float>(person);
  };
  Candidates found = rows_of_class(parts->boxes, person, class_of, scores, 0);
  if (question.person_class < 0 && has_background && found.confident_by_class.contains(0))
    throw Error("it finds class 0, which its family keeps for the background; set person-class");
  return found;
}

template <float (*probability)(const Table&, int64_t, int64_t)>
Candidates read_queries(const Question& question) {
  const std::optional<Parts> parts = parts_in(question.outputs);
  require_fit(parts && !parts->labels, "logits [1, N, classes] and boxes [1, N, 4]");
  const Table& logits = parts->scores;
  const bool coco = logits.columns == kCocoNumbers || logits.columns == kCocoNumbers + 1;
  const int64_t person = class_column(question, logits, 0, coco ? 1 : 0);
  return each_row(parts->boxes, false,
                  [&](int64_t row) { return probability(logits, row, person); });
}

float softmax(const Table& logits, int64_t row, int64_t column) {
  float sum = 0;
  for (int64_t other = 0; other < logits.columns; ++other)
    sum += std::exp(logits.at(row, other) - logits.at(row, column));
  return 1 / sum;
}

float sigmoid(const Table& logits, int64_t row, int64_t column) {
  return 1 / (1 + std::exp(-logits.at(row, column)));
}

constexpr Conventions kUltralytics{"center", "cxcywh"};
constexpr Conventions kImageNet{"none", "cxcywh-relative", "rgb", "123.675,116.28,103.53",
                                "58.395,57.12,57.375"};
constexpr std::array kLayouts{
    Layout{"yolov5", kUltralytics, read_yolov5},
    Layout{"yolov8", kUltralytics, read_yolov8},
    Layout{"end-to-end", {"center", "xyxy"}, read_end_to_end},
    Layout{"yolox", {"corner", "cxcywh", "bgr", "0", "1"}, read_yolox},
    Layout{"detr", kImageNet, read_queries<softmax>},
    Layout{"deformable-detr", kImageNet, read_queries<sigmoid>},
    Layout{"rt-detr", {"none", "cxcywh-relative"}, read_queries<sigmoid>},
    Layout{"boxes", {"none", "xyxy"}, read_boxes},
    Layout{"darknet", {"none", "cxcywh-relative"}, read_darknet},
};

bool all_shares(const Table& table, int64_t first_column, int64_t end_column) {
  for (int64_t row = 0; row < table.rows; ++row) {
    for (int64_t column = first_column; column < end_column; ++column) {
      if (table.at(row, column) < 0 || table.at(row, column) > 1) return false;
    }
  }
  return true;
}

// Other heads have a row for each cell too: with scores first, or boxes as shares of the input.
bool looks_like_yolox(const Table& table, Size input) {
  return has_cell_offsets(table, input) && !all_shares(table, 0, kBoxColumns) &&
         all_shares(table, kBoxColumns, table.columns);
}

std::string_view layout_of(const Table& table, Size input) {
  if (table.rows > kBoxColumns && table.columns > kBoxColumns + 2 && is_grid(table.columns, input))
    return "yolov8";
  if (table.columns <= kBoxColumns) return {};
  // With centres in pixels, it could be YOLOX, YOLOv6 or a turned YOLOv8, whose inputs differ.
  if (is_grid(table.rows, input)) return looks_like_yolox(table, input) ? "yolox" : "";
  if (table.rows % kAnchorsPerCell == 0 && is_grid(table.rows / kAnchorsPerCell, input))
    return "yolov5";
  return table.columns <= kBoxColumns + 2 || has_batch_column(table) ? "end-to-end" : "";
}

std::string_view layout_of(const Parts& parts) {
  const Table& scores = parts.scores;
  const std::vector<float>& values = scores.tensor->values;
  const auto is_probability = [](float value) { return value >= 0 && value <= 1; };
  const bool logits = scores.named("logit") || (scores.tensor->shape.size() == 3 &&
                                                !std::ranges::all_of(values, is_probability));
  if (!logits) return "boxes";
  if (scores.columns == kCocoNumbers + 1) return "detr";
  if (scores.columns == kCocoNumbers) return "deformable-detr";
  if (scores.columns == kCocoClasses) return "rt-detr";
  // On a blank picture, sigmoids all say no, and a softmax's "no object" says yes.
  double last_class = 0;
  for (int64_t row = 0; row < scores.rows; ++row) last_class += scores.at(row, scores.columns - 1);
  return scores.columns > 1 && last_class > 0 ? "detr" : "";
}

}  // namespace

const Layout& find_layout(std::string_view name) { return find_by_name(kLayouts, name, "layout"); }

const Layout& tell_layout(const Tensors& outputs, Size input) {
  const std::vector<Table> tables = tables_in(outputs);
  std::string_view name;
  if (tables.size() == 1) {
    name = layout_of(tables[0], input);
  } else if (const std::optional<Parts> parts = parts_in(outputs)) {
    name = layout_of(*parts);
  }
  if (!name.empty()) return find_layout(name);
  throw Error("cannot tell the layout; if it has one of these, set layout=: {}",
              names_in(kLayouts));
}

std::string describe(const Tensors& tensors) {
  std::vector<std::string> each(tensors.size());
  std::ranges::transform(tensors, each.begin(), [](const Tensor& tensor) {
    return fmt::format("{} [{}]", tensor.name, fmt::join(tensor.shape, ", "));
  });
  return fmt::format("{}", fmt::join(each, ", "));
}

}  // namespace dsv::network
