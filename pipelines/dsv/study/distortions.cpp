#include "study/distortions.h"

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

}  // namespace

std::span<const Distortion> distortions() {
  static const std::array kAll{compression(), resolution(), noise(), brightness()};
  return kAll;
}

const Distortion& find_distortion(std::string_view name) {
  return find_by_name(distortions(), name, "distortion");
}

}  // namespace dsv
