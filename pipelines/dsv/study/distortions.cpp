#include "study/distortions.h"

#include <fmt/format.h>

#include "dsv/labels/box.h"
#include "dsv/support/lookup.h"

namespace dsv {
namespace {

constexpr Measure kLumaPsnr{"psnr", "luma PSNR (dB)"};
constexpr Measure kRgbPsnr{"psnr_rgb", "RGB PSNR (dB)"};
constexpr Measure kPersonHeight{"person_height", "mean person height (px)"};
constexpr Measure kGain{"level", "brightness gain"};

Launch element(std::string_view name, std::string_view property, double level,
               const AxisOptions& options) {
  Launch line;
  line.then(name).set(property, level);
  for (const auto& [key, value] : options) line.set(key, value);
  return line;
}

void annotate_nothing(Json& /*cell*/, const Json& /*sequence*/, const AxisOptions& /*options*/) {}

std::string option(const AxisOptions& options, const std::string& key,
                   const std::string& otherwise) {
  return options.contains(key) ? lower_case(options.at(key)) : otherwise;
}

Size frame_size(const Json& sequence) { return {sequence.at("width"), sequence.at("height")}; }

Distortion compression() {
  return {.name = "compression",
          .neutral_level = -1,
          .input = Distortion::Input::kAllFrames,
          .options = {"codec", "keyint", "bframes"},
          .elements =
              [](double qp, const AxisOptions& options, Size /*frame*/) {
                if (qp < 0) throw Error("a QP is 0 or more");
                return element("dsvcompress", "qp", qp, options);
              },
          .annotate =
              [](Json& cell, const Json& sequence, const AxisOptions& options) {
                constexpr double kRawBitsPerPixel = 12;
                const double rate = number(sequence, "fps");
                const double raw_kbps = static_cast<double>(frame_size(sequence).area()) *
                                        kRawBitsPerPixel * rate / 1000;
                const std::string keyint = option(options, "keyint", "0");
                cell["compression_ratio"] = or_null(raw_kbps / number(cell, "kbps"));
                cell["coding"] = fmt::format(
                    "{} in software, a key frame at least every {} frames, {:.4g} frames/s",
                    option(options, "codec", "h264") == "h264" ? "H.264" : "H.265",
                    keyint == "0" ? "250" : keyint, rate);
              },
          .label = [](const Json& cell) { return fmt::format("QP {:g}", number(cell, "level")); },
          .phrase =
              [](const Json& cell) {
                std::string qp = fmt::format("down to QP {:g}", number(cell, "level"));
                if (std::isnan(number(cell, "kbps"))) return qp;
                return fmt::format("{} ({:.0f} kbit/s: {})", qp, number(cell, "kbps"),
                                   text(cell, "coding"));
              },
          .level = {"level", "QP"},
          .accuracy_against = {kLumaPsnr, {"kbps", "bit rate (kbit/s)", true}},
          .statistics = {{"compression_ratio", "compression ratio to raw 4:2:0", true}, kLumaPsnr}};
}

Size reduced(Size frame, double scale) {
  const auto side = [&](int length) {
    return std::clamp(2 * static_cast<int>(std::lround(length * scale / 2)), std::min(2, length),
                      length);
  };
  return {side(frame.width), side(frame.height)};
}

Distortion resolution() {
  return {.name = "resolution",
          .neutral_level = 1,
          .input = Distortion::Input::kRgb,
          .options = {"enlarge"},
          .elements =
              [](double scale, const AxisOptions& options, Size frame) {
                if (scale <= 0 || scale > 1)
                  throw Error("a resolution is a share of the frame's sides, above 0 and up to 1");
                const std::string enlarge = option(options, "enlarge", "true");
                if (enlarge != "true" && enlarge != "false")
                  throw Error("enlarge is true or false");
                Launch line = scale_to(reduced(frame, scale));
                return enlarge == "true" ? line.then(scale_to(frame)) : line;
              },
          .annotate =
              [](Json& cell, const Json& sequence, const AxisOptions& /*options*/) {
                const Size size = reduced(frame_size(sequence), number(cell, "level"));
                cell["size"] = size.text();
                cell["person_height"] = number(sequence.at("people"), "mean_height") * size.height /
                                        frame_size(sequence).height;
              },
          .label = [](const Json& cell) { return text(cell, "size"); },
          .phrase =
              [](const Json& cell) {
                return fmt::format("with people {:.0f} px tall ({})", number(cell, "person_height"),
                                   text(cell, "size"));
              },
          .level = {"level", "share of the frame's sides"},
          .accuracy_against = {kPersonHeight},
          .statistics = {kPersonHeight}};
}

Distortion noise() {
  return {
      .name = "noise",
      .neutral_level = 0,
      .input = Distortion::Input::kRgb,
      .options = {"seed"},
      .elements = [](double sigma, const AxisOptions& options,
                     Size /*frame*/) { return element("dsvnoise", "sigma", sigma, options); },
      .annotate = annotate_nothing,
      .label = [](const Json& cell) { return fmt::format("sigma {:.3g}", number(cell, "level")); },
      .phrase =
          [](const Json& cell) {
            return fmt::format("with noise up to sigma {:.3g} ({:.1f} of 255 levels)",
                               number(cell, "level"), 255 * number(cell, "level"));
          },
      .level = {"level", "noise sigma", true},
      .accuracy_against = {kRgbPsnr},
      .statistics = {kRgbPsnr}};
}

Distortion brightness() {
  return {
      .name = "brightness",
      .neutral_level = 1,
      .input = Distortion::Input::kRgb,
      .elements = [](double gain, const AxisOptions& options,
                     Size /*frame*/) { return element("dsvbrightness", "gain", gain, options); },
      .annotate = annotate_nothing,
      .label = [](const Json& cell) { return fmt::format("gain {:.3g}", number(cell, "level")); },
      .phrase =
          [](const Json& cell) {
            const double gain = number(cell, "level");
            return fmt::format("with brightness {} to {:.0f}%", gain < 1 ? "down" : "up",
                               100 * gain);
          },
      .level = kGain,
      .accuracy_against = {kGain},
      .statistics = {{"mean_level", "mean pixel value"}}};
}

Distortion exposure() {
  constexpr Measure kStops{"level", "exposure (stops)"};
  return {
      .name = "exposure",
      .neutral_level = 0,
      .input = Distortion::Input::kRgb,
      .options = {"sigma", "shot", "seed"},
      .elements =
          [](double stops, const AxisOptions& noise_options, Size /*frame*/) {
            Launch line = element("dsvbrightness", "exposure", stops, {});
            if (!noise_options.empty()) line.then("dsvnoise");
            for (const auto& [key, value] : noise_options) line.set(key, value);
            return line;
          },
      .annotate = annotate_nothing,
      .label = [](const Json& cell) { return fmt::format("{:+.3g} EV", number(cell, "level")); },
      .phrase =
          [](const Json& cell) {
            const double stops = number(cell, "level");
            return fmt::format("with {:.3g} stop{} {} exposure", std::abs(stops),
                               std::abs(stops) == 1 ? "" : "s", stops < 0 ? "less" : "more");
          },
      .level = kStops,
      .accuracy_against = {kStops},
      .statistics = {{"mean_level", "mean pixel value"}}};
}

double radius_in(Size frame, double per_480_lines) { return per_480_lines * frame.height / 480; }

Distortion defocus() {
  constexpr Measure kRadius{"level", "disc radius (px per 480 lines)"};
  return {
      .name = "defocus",
      .neutral_level = 0,
      .input = Distortion::Input::kRgb,
      .elements =
          [](double level, const AxisOptions& options, Size frame) {
            return element("dsvdefocus", "radius", radius_in(frame, level), options);
          },
      .annotate =
          [](Json& cell, const Json& sequence, const AxisOptions& /*options*/) {
            cell["radius"] = radius_in(frame_size(sequence), number(cell, "level"));
          },
      .label =
          [](const Json& cell) { return fmt::format("radius {:.3g} px", number(cell, "radius")); },
      .phrase =
          [](const Json& cell) {
            return fmt::format("with a blur disc of radius {:.3g} px", number(cell, "radius"));
          },
      .level = kRadius,
      .accuracy_against = {kRadius},
      .statistics = {kLumaPsnr}};
}

Distortion frame_rate() {
  return {
      .name = "frame-rate",
      .neutral_level = 1,
      .input = Distortion::Input::kFewerFrames,
      .elements =
          [](double step, const AxisOptions& /*options*/, Size /*frame*/) {
            if (step < 1 || step > 1000 || step != std::floor(step))
              throw Error("a level N keeps one frame in N, so it is a whole number from 1 to 1000");
            return Launch();
          },
      .annotate =
          [](Json& cell, const Json& sequence, const AxisOptions& /*options*/) {
            cell["fps"] = number(sequence, "fps") / number(cell, "level");
          },
      .label =
          [](const Json& cell) { return fmt::format("1 frame in {:g}", number(cell, "level")); },
      .phrase =
          [](const Json& cell) {
            return fmt::format("with one frame in {:g} ({:.3g} frames/s)", number(cell, "level"),
                               number(cell, "fps"));
          },
      .level = {"level", "N, to keep one frame in N"},
      .accuracy_against = {{"fps", "frames/s"}}};
}

// Each of a cell's `parts` has its own distortion, level and annotations.
std::string join_parts(const Json& cell, std::string (*Distortion::*words)(const Json&),
                       std::string_view between) {
  std::vector<std::string> texts;
  for (const Json& part : cell.at("parts"))
    texts.push_back((find_distortion(text(part, "distortion")).*words)(part));
  return fmt::format("{}", fmt::join(texts, between));
}

Distortion combination() {
  constexpr Measure kPlace{"level", "place in the ladders"};
  return {.name = "combination",
          .neutral_level = 0,
          .input = Distortion::Input::kParts,
          .options = {"axes"},
          .annotate = annotate_nothing,
          .label = [](const Json& cell) { return join_parts(cell, &Distortion::label, ", "); },
          .phrase = [](const Json& cell) { return join_parts(cell, &Distortion::phrase, " and "); },
          .level = kPlace,
          .accuracy_against = {kPlace},
          .statistics = {kLumaPsnr}};
}

}  // namespace

std::span<const Distortion> distortions() {
  static const std::array kAll{compression(), resolution(), noise(),      brightness(),
                               exposure(),    defocus(),    frame_rate(), combination()};
  return kAll;
}

const Distortion& find_distortion(std::string_view name) {
  return find_by_name(distortions(), name, "distortion");
}

}  // namespace dsv
