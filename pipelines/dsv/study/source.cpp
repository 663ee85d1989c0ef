#include "study/source.h"

#include <algorithm>
#include <map>
#include <set>

namespace dsv {
namespace {

fs::path local_path(const std::string& argument) {
  const std::string scheme = take_string(g_uri_parse_scheme(argument.c_str()));
  if (scheme == "file") return take_string(g_filename_from_uri(argument.c_str(), nullptr, nullptr));
  // The rest of a URI may hold a password.
  if (argument.find("://") != std::string::npos) {
    throw Error(
        "a study reads its source once for each condition, so save the {}:// stream as a file "
        "first",
        scheme);
  }
  return argument;
}

// A name such as "cam2_00017.jpg", split at its last run of digits.
struct NumberedName {
  std::string prefix, digits, suffix;

  explicit NumberedName(const fs::path& file) {
    constexpr const char* kDigits = "0123456789";
    const std::string stem = file.stem().string();
    const size_t end = stem.find_last_of(kDigits) + 1;
    const size_t start = end == 0 ? 0 : stem.find_last_not_of(kDigits, end - 1) + 1;
    prefix = (file.parent_path() / stem.substr(0, start)).string();
    digits = stem.substr(start, end - start);
    suffix = stem.substr(end) + file.extension().string();
  }
};

fs::path first_present(const fs::path& folder, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!name.empty() && fs::exists(folder / name)) return folder / name;
  }
  return {};
}

std::vector<fs::path> files_in(const fs::path& folder, const std::set<std::string>& extensions) {
  std::vector<fs::path> files(fs::directory_iterator(folder), {});
  std::erase_if(files, [&](const fs::path& file) {
    return file.filename().string().starts_with('.') ||
           !extensions.contains(lower_case(file.extension().string()));
  });
  return files;
}

std::vector<fs::path> images_in(const fs::path& folder) {
  return files_in(folder, {".jpg", ".jpeg", ".png"});
}

// A sequence of the TLD data set is a video with its labels beside it.
fs::path sole_video(const fs::path& folder) {
  const std::vector<fs::path> videos =
      files_in(folder, {".mpg", ".mpeg", ".avi", ".mp4", ".mkv", ".mov"});
  return videos.size() == 1 && images_in(folder).empty() ? videos.front() : fs::path();
}

std::string escape_percent(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '%' ? 2 : 1, c);
  return escaped;
}

}  // namespace

Source::Source(const std::string& argument) {
  const fs::path given = local_path(argument);
  if (!fs::exists(given)) throw Error("there is no file or folder {}", given.string());
  path_ = fs::absolute(given).lexically_normal();
  if (!path_.has_filename()) path_ = path_.parent_path();
  if (valid_utf8(path_.string()) != path_.string())
    throw Error("the name {} is not UTF-8", valid_utf8(path_.string()));

  if (fs::is_directory(path_)) {
    const SequenceInfo info = read_sequence_info(path_);
    const fs::path images = first_present(path_, {info.image_folder, "img1", "img"});
    if (const fs::path video = sole_video(path_); images.empty() && !video.empty()) {
      files_ = {video};
    } else {
      find_images(images.empty() ? path_ : images);
    }
    labels_ = first_present(path_, {"gt/gt.txt", "groundtruth_rect.txt", "gt.txt"});
    name_ = path_.filename().string();
    frame_rate_ = path_.filename() == "img1" ? read_sequence_info(path_.parent_path()).frame_rate
                                             : info.frame_rate;
  } else if (fs::is_regular_file(path_)) {
    files_ = {path_};
    name_ = path_.stem().string();
  } else {
    throw Error("{} is not a file that can be read more than once", given.string());
  }
  name_ = one_line(name_);
  fingerprint_ = fingerprint();
}

void Source::find_images(const fs::path& folder) {
  std::map<int, fs::path> by_number;
  for (const fs::path& file : images_in(folder)) {
    const auto index = parse_integer(NumberedName(file).digits);
    if (!index || !by_number.emplace(*index, file).second) {
      throw Error("{} has no frame number of its own in its name", file.string());
    }
  }
  if (by_number.empty())
    throw Error("{} has no JPEG or PNG images, nor just one video", folder.string());

  first_index_ = by_number.begin()->first;
  const NumberedName first(by_number.begin()->second);
  for (const auto& [index, file] : by_number) {
    const std::string expected =
        fmt::format("{}{:0{}}{}", first.prefix, first_index_ + files_.size(), first.digits.size(),
                    first.suffix);
    if (file != expected) {
      throw Error("{} is missing, and {} comes in its place; labels would land on the wrong frames",
                  expected, file.filename().string());
    }
    // A decoder would join it to the next image.
    if (fs::file_size(file) == 0) throw Error("{} is empty", file.string());
    files_.push_back(file);
  }
  jpeg_ = !lower_case(first.suffix).ends_with(".png");
  pattern_ = fmt::format("{}%0{}d{}", escape_percent(first.prefix), first.digits.size(),
                         escape_percent(first.suffix));
}

Launch Source::decode(const FrameSelection& selection) const {
  Launch select;
  select.then("dsvselect").set("name", "select").set("frames", selection.range_text());
  if (selection.every > 1) select.set("every", selection.every);
  select.set("stop-after", true);

  Launch line;
  if (is_video()) {
    line.then("filesrc").set("location", files_.front().string());
    line.then("decodebin").set("caps", "video/x-raw(ANY)").set("expose-all-streams", false);
    if (upright_) line.then("videoconvert").then("videoflip").set("video-direction", "auto");
    line.then(select);
  } else {
    line.then("multifilesrc").set("location", pattern_).set("index", first_index_);
    line.set("stop-index", first_index_ + std::min<size_t>(files_.size(), selection.last) - 1);
    line.set("caps", jpeg_ ? "image/jpeg,framerate=25/1,parsed=true" : "image/png,framerate=25/1");
    if (jpeg_) {
      line.then(select).then("jpegdec").set("idct-method", "islow");
    } else {
      line.then("pngdec").then(select);
    }
  }
  // Idle unless the format is one that the elements do not take, such as 10-bit.
  return line.then("videoconvert");
}

std::string Source::checksum(int last_frame) const {
  if (is_video()) return sha256_of_file(files_.front());
  std::string sums;
  for (size_t i = 0; i < std::min<size_t>(files_.size(), last_frame); ++i)
    sums += sha256_of_file(files_[i]);
  return sha256_of_text(sums);
}

std::string Source::fingerprint() const {
  std::string stamps;
  for (const fs::path& file : files_) {
    stamps += fmt::format("{} {};", fs::file_size(file),
                          fs::last_write_time(file).time_since_epoch().count());
  }
  return stamps;
}

void Source::require_unchanged() const {
  if (fingerprint() != fingerprint_) throw Error("{} changed while the study ran", path_.string());
}

}  // namespace dsv
