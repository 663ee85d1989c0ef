#include "dsv/labels/sequence_info.h"

#include <cmath>
#include <map>

#include "dsv/labels/box.h"

namespace dsv {
namespace {

// As lenient as Python's configparser, which these files are written for and GKeyFile is not:
// keys in any case, `=` or `:`, and comments after `;` or `#`.
std::map<std::string, std::string> read_keys(const fs::path& path) {
  std::string content = read_file(path, 1);
  if (content.find('\0') != std::string::npos) {
    throw Error("{} is not UTF-8 text; save it as such", path.string());
  }
  std::ranges::replace(content, '\r', '\n');
  std::map<std::string, std::string> keys;
  for (const std::string_view line : split(content, '\n')) {
    const size_t sign = line.find_first_of("=:");
    if (sign == std::string_view::npos) continue;
    keys[lower_case(trim(line.substr(0, sign)))] = valid_utf8(trim(line.substr(sign + 1), " \t\""));
  }
  return keys;
}

}  // namespace

SequenceInfo read_sequence_info(const fs::path& folder) {
  const fs::path path = folder / "seqinfo.ini";
  if (!fs::exists(path)) return {};
  auto keys = read_keys(path);
  const auto number = [&](std::string_view key) {
    const std::string_view text = keys[lower_case(key)];
    if (text.empty()) return 0.0;
    const double value = parse_number(trim(text.substr(0, text.find_first_of(";#")))).value_or(NAN);
    if (!(value > 0 && value <= kMaxFrameNumber)) {
      throw Error("{}: {} is \"{}\", not a positive number up to {}", path.string(), key, text,
                  kMaxFrameNumber);
    }
    return value;
  };
  return {.path = path,
          .name = keys["name"],
          .image_folder = keys["imdir"],
          .labelled_by = keys["labelledby"],
          .size = {static_cast<int>(number("imWidth")), static_cast<int>(number("imHeight"))},
          .frames = static_cast<int>(number("seqLength")),
          .frame_rate = number("frameRate")};
}

SequenceInfo sequence_info_for_labels(const fs::path& labels) {
  const fs::path folder = fs::absolute(labels).lexically_normal().parent_path();
  SequenceInfo info = read_sequence_info(folder);
  if (info.path.empty() && lower_case(folder.filename().string()) == "gt") {
    info = read_sequence_info(folder.parent_path());
  }
  return info;
}

}  // namespace dsv
