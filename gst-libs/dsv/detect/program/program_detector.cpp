#include "dsv/detect/program/program_detector.h"

#include <nlohmann/json.hpp>

#include "dsv/detect/program/child_program.h"
#include "dsv/support/files.h"

namespace dsv::program {
namespace {

using Json = nlohmann::json;

constexpr int kProtocol = 1;
// A seek then costs a program that is merely busy neither its life nor its model.
constexpr double kSecondsBeforeAbandoning = 2;

struct Abandoned {};

std::string excerpt(std::string_view text) {
  constexpr size_t kMostBytes = 160;
  const std::string shown = without_passwords(text.substr(0, 16 * kMostBytes));
  return one_line(valid_utf8(shown.substr(0, kMostBytes))) +
         (shown.size() > kMostBytes ? "..." : "");
}

std::vector<std::string> words_of(const std::string& command) {
  if (trim(command).empty()) throw Error("exec needs command=, the program to run");
  ErrorSlot error;
  gint count = 0;
  gchar** words = nullptr;
  if (g_shell_parse_argv(command.c_str(), &count, &words, error.out()) == FALSE)
    throw Error("cannot split \"{}\" into words; check its quotes", excerpt(command));
  const Owned<gchar*, g_strfreev> owner(words);
  return {words, words + count};
}

void write_request(const RgbImage& image, int frame, std::string& request) {
  const Size size = image.size();
  request = fmt::format(R"({{"protocol": {}, "frame": {}, "width": {}, "height": {}, "bytes": {}}})"
                        "\n",
                        kProtocol, frame, size.width, size.height, 3 * size.area());
  const size_t header = request.size();
  request.resize(header + 3 * size.area());
  write_rgb(
      image,
      {.size = size,
       .planes = {{{reinterpret_cast<uint8_t*>(&request[header]), ptrdiff_t{3} * size.width}}},
       .components = {{{0, 0, 3}, {0, 1, 3}, {0, 2, 3}}}});
}

Box read_box(const Json& entry) {
  const auto numbers = entry.at("bbox").get<std::vector<float>>();
  if (numbers.size() != 4) throw Error("a bbox has {} numbers", numbers.size());
  const Box box{numbers[0], numbers[1], numbers[2], numbers[3], entry.at("score")};
  if (!std::isfinite(box.right() + box.bottom() + box.score)) throw Error("a number is too large");
  if (box.width < 0 || box.height < 0) throw Error("a width or height is negative");
  return box;
}

Boxes read_answer(std::string_view line, int frame) {
  std::string fault;
  try {
    const Json answer = Json::parse(line);
    if (answer.at("frame") != frame) throw Error("it is for another frame");
    Boxes boxes;
    for (const Json& entry : answer.at("boxes").get_ref<const Json::array_t&>())
      boxes.push_back(read_box(entry));
    return boxes;
  } catch (const Json::parse_error&) {
    fault = "it is not JSON; print all else to stderr";
  } catch (const Json::exception&) {
    fault = R"(it is not like {"frame": 1, "boxes": [{"bbox": [x, y, w, h], "score": 0.9}]})";
  } catch (const Error& error) {
    fault = error.what();
  }
  throw Error("printed `{}`, but {}", excerpt(line), fault);
}

std::vector<std::string> with_homes(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), with_home);
  return words;
}

// A checkpoint may be a folder. One that holds the working folder, or very much, is none.
std::vector<fs::path> files_named_by(const fs::path& path) {
  constexpr size_t kMostEntries = 1000;
  std::error_code none;
  if (fs::is_regular_file(path, none) && !is_stream(path)) return {path};
  if (!fs::is_directory(path, none)) return {};
  const fs::path folder = fs::canonical(path);
  if (const fs::path here = fs::current_path();
      std::ranges::mismatch(folder, here).in1 == folder.end())
    return {};
  std::vector<fs::path> files;
  size_t entries = 0;
  for (const auto& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    if (++entries > kMostEntries) return {};
    if (entry.is_regular_file() && entry.path().extension() != ".pyc") files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

class ProgramDetector : public Detector {
 public:
  explicit ProgramDetector(DetectorSettings settings)
      : settings_(std::move(settings)),
        words_(with_homes(words_of(settings_.program.command))),
        executable_(take_string(g_find_program_in_path(words_[0].c_str()))) {
    if (executable_.empty())
      throw Error(
          "there is no program \"{}\", or it is not executable{}", excerpt(words_[0]),
          words_[0].find('=') != std::string::npos ? "; to set a variable, start with env" : "");
  }

  ~ProgramDetector() override {
    if (program_) program_->finish();
  }

  Boxes detect(const RgbImage& image) override { return detect_in_stream(image, {}).value(); }

  std::optional<Boxes> detect_in_stream(const RgbImage& image, const StreamPlace& place) override {
    try {
      return wanted(ask(image, place));
    } catch (const Abandoned&) {
      program_.reset();
      return std::nullopt;
    } catch (const Error& error) {
      const std::string said = program_ ? without_passwords(program_->last_errors()) : "";
      program_.reset();
      throw Error("on frame {}, \"{}\" {}{}{}", place.frame, excerpt(settings_.program.command),
                  error.what(), said.empty() ? "" : ". Its stderr ends:\n", said);
    }
  }

  float smallest_height() const override { return static_cast<float>(settings_.min_height); }

  void add_inputs(DetectorInputs& inputs) const override {
    inputs.code.push_back(executable_);
    for (const std::string& word : std::span(words_).subspan(1)) {
      for (const std::string& path : {word, word.substr(word.find('=') + 1)}) {
        const std::vector<fs::path> files = files_named_by(path);
        inputs.code.insert(inputs.code.end(), files.begin(), files.end());
        if (!files.empty()) break;
      }
    }
  }

 private:
  std::vector<std::string> environment() const {
    std::vector<std::string> variables;
    const auto suggest = [&](const char* name, const auto& value) {
      if (g_getenv(name) == nullptr) variables.push_back(fmt::format("{}={}", name, value));
    };
    suggest("OMP_NUM_THREADS", settings_.threads);
    suggest("PYTHONUNBUFFERED", 1);
    return variables;
  }

  Boxes ask(const RgbImage& image, const StreamPlace& place) {
    if (!program_) program_.emplace(words_, environment());
    write_request(image, place.frame, request_);
    Boxes boxes;
    program_->ask(
        request_, [&](std::string_view line) { boxes = read_answer(line, place.frame); },
        [&](double seconds) {
          if (seconds > kSecondsBeforeAbandoning && place.abandoned && place.abandoned())
            throw Abandoned();
          if (seconds > settings_.program.timeout_seconds)
            throw Error("hung: no answer for {} s (timeout)", settings_.program.timeout_seconds);
        });
    return boxes;
  }

  Boxes wanted(Boxes boxes) const {
    std::erase_if(boxes, [&](const Box& box) {
      return box.area() == 0 || box.height < smallest_height() ||
             box.score < settings_.threshold.value_or(box.score);
    });
    sort_by_falling_score(boxes);
    return boxes;
  }

  DetectorSettings settings_;
  std::vector<std::string> words_;
  fs::path executable_;
  std::string request_;
  std::optional<ChildProgram> program_;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectorSettings& settings) {
  return std::make_unique<ProgramDetector>(settings);
}

}  // namespace dsv::program
