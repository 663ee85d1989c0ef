#include "dsv/labels/box_writers.h"

#include <array>

namespace dsv {
namespace {

template <class Format>
std::string join_boxes(const Boxes& boxes, std::string_view separator, Format format) {
  std::string text;
  for (const Box& box : boxes) {
    if (!text.empty()) text += separator;
    text += format(box);
  }
  return text;
}

// Numbers are the shortest that read back as the same float, so a score from the file is the same.
std::string corner_and_size(const Box& box) {
  return fmt::format("{},{},{},{}", box.x, box.y, box.width, box.height);
}

std::string mot_text(int frame, Size /*size*/, const Boxes& boxes) {
  return join_boxes(boxes, "", [&](const Box& box) {
    return fmt::format("{},{},{},{},-1,-1,-1\n", frame, box.id, corner_and_size(box), box.score);
  });
}

std::string coco_text(int frame, Size /*size*/, const Boxes& boxes) {
  return join_boxes(boxes, ",\n", [&](const Box& box) {
    return fmt::format(R"({{"image_id":{},"category_id":{},"bbox":[{}],"score":{}}})", frame,
                       box.class_id, corner_and_size(box), box.score);
  });
}

std::string jsonl_text(int frame, Size size, const Boxes& boxes) {
  const std::string items = join_boxes(boxes, ",", [](const Box& box) {
    return fmt::format(R"({{"bbox":[{}],"score":{},"id":{}}})", corner_and_size(box), box.score,
                       box.id);
  });
  return fmt::format(R"({{"format":1,"frame":{},"width":{},"height":{},"boxes":[{}]}})"
                     "\n",
                     frame, size.width, size.height, items);
}

std::string otb_text(int frame, Size /*size*/, const Boxes& boxes) {
  if (boxes.size() > 1)
    throw Error("frame {} has {} boxes, but the format otb holds one target", frame, boxes.size());
  return boxes.empty() ? "" : corner_and_size(boxes.front()) + "\n";
}

}  // namespace

std::span<const BoxWriter> box_writers() {
  static constexpr std::array kWriters{
      BoxWriter{"mot", "", "", "", mot_text},
      BoxWriter{"coco", "[\n", ",\n", "\n]\n", coco_text},
      BoxWriter{"jsonl", "", "", "", jsonl_text},
      BoxWriter{"otb", "", "", "", otb_text, "NaN,NaN,NaN,NaN\n"},
  };
  return kWriters;
}

}  // namespace dsv
