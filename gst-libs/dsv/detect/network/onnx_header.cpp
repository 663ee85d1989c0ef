#include "dsv/detect/network/onnx_header.h"

#include <set>

#include "dsv/support/error.h"

namespace dsv::network {
namespace {

// Field numbers of onnx.proto.
constexpr int kModelGraph = 7;
constexpr int kModelOpsets = 8;
constexpr int kModelMetadata = 14;
constexpr int kGraphWeights = 5;
constexpr int kGraphInputs = 11;
constexpr int kWeightsName = 8;
constexpr int kWeightsExternal = 13;
constexpr int kInputName = 1;
constexpr int kInputType = 2;
constexpr int kTypeTensor = 1;
constexpr int kTensorElements = 1;
constexpr int kTensorShape = 2;
constexpr int kShapeSides = 1;
constexpr int kSideValue = 1;
constexpr int kEntryKey = 1;
constexpr int kEntryValue = 2;
constexpr uint64_t kUint8Elements = 2;

// One level of a Protocol Buffers message.
class Message {
 public:
  explicit Message(std::string_view bytes) {
    enum WireType { kVarint = 0, kEightBytes = 1, kCounted = 2, kFourBytes = 5 };
    while (!bytes.empty()) {
      const uint64_t tag = take_varint(bytes);
      const uint64_t wire = tag & 7;
      if (wire == kVarint) {
        numbers_[tag >> 3] = take_varint(bytes);
        continue;
      }
      require(wire == kEightBytes || wire == kCounted || wire == kFourBytes);
      const uint64_t length = wire == kCounted ? take_varint(bytes) : wire == kFourBytes ? 4 : 8;
      require(length <= bytes.size());
      parts_[tag >> 3].push_back(bytes.substr(0, length));
      bytes.remove_prefix(length);
    }
  }

  static void require(bool sound) {
    if (!sound) throw Error("it is cut short, or is not an ONNX model");
  }

  uint64_t number(int field) const { return numbers_.contains(field) ? numbers_.at(field) : 0; }
  std::vector<std::string_view> all(int field) const {
    return parts_.contains(field) ? parts_.at(field) : std::vector<std::string_view>();
  }
  std::string_view text(int field) const {
    return parts_.contains(field) ? parts_.at(field).back() : "";
  }
  Message child(int field) const { return Message(text(field)); }

  std::map<std::string, std::string> entries(int field) const {
    std::map<std::string, std::string> found;
    for (const std::string_view bytes : all(field)) {
      const Message entry(bytes);
      found.emplace(entry.text(kEntryKey), entry.text(kEntryValue));
    }
    return found;
  }

 private:
  static uint64_t take_varint(std::string_view& bytes) {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(!bytes.empty() && shift < 64);
      const auto byte = static_cast<uint8_t>(bytes.front());
      bytes.remove_prefix(1);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }

  std::map<uint64_t, uint64_t> numbers_;
  std::map<uint64_t, std::vector<std::string_view>> parts_;
};

Tensor declared_input(const Message& input) {
  const Message type = input.child(kInputType).child(kTypeTensor);
  Tensor tensor{.name = std::string(input.text(kInputName)),
                .integers = type.number(kTensorElements) == kUint8Elements};
  for (const std::string_view side : type.child(kTensorShape).all(kShapeSides)) {
    const auto value = static_cast<int64_t>(Message(side).number(kSideValue));
    tensor.shape.push_back(value > 0 ? value : -1);
  }
  return tensor;
}

}  // namespace

OnnxHeader read_onnx_header(const fs::path& path) {
  ErrorSlot error;
  const Owned<GMappedFile, g_mapped_file_unref> file(
      g_mapped_file_new(path.c_str(), FALSE, error.out()));
  if (error) throw Error("{}", error.message());
  const Message model(
      {g_mapped_file_get_contents(file.get()), g_mapped_file_get_length(file.get())});
  Message::require(!model.text(kModelGraph).empty() && !model.all(kModelOpsets).empty());
  const Message graph = model.child(kModelGraph);

  std::set<std::string_view> weight_names;
  std::set<fs::path> weight_files;
  for (const std::string_view bytes : graph.all(kGraphWeights)) {
    const Message weights(bytes);
    weight_names.insert(weights.text(kWeightsName));
    if (const auto external = weights.entries(kWeightsExternal); external.contains("location"))
      weight_files.insert(path.parent_path() / external.at("location"));
  }
  OnnxHeader header{.metadata = model.entries(kModelMetadata),
                    .weight_files = {weight_files.begin(), weight_files.end()}};
  for (const std::string_view bytes : graph.all(kGraphInputs)) {
    // Older files list their weights as inputs too.
    if (const Message input(bytes); !weight_names.contains(input.text(kInputName)))
      header.inputs.push_back(declared_input(input));
  }
  return header;
}

}  // namespace dsv::network
