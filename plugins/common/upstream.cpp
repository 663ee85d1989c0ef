#include "common/upstream.h"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "gstcxx/introspect.h"

namespace dsv {
namespace {

using enum Doubt::Kind;
using RawVideo = std::optional<GstVideoInfo>;

constexpr const char* kRotationTag = "rotation";

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

std::string media_type(const GstCaps* caps) {
  return caps != nullptr ? gst_structure_get_name(gst_caps_get_structure(caps, 0)) : "";
}

RawVideo raw_video_on(GstPad* pad) {
  const CapsRef caps(gst_pad_get_current_caps(pad));
  GstVideoInfo info;
  if (media_type(caps.get()) != "video/x-raw" ||
      gst_video_info_from_caps(&info, caps.get()) == FALSE) {
    return std::nullopt;
  }
  return info;
}

// The source pad that really feeds `sink_pad`, through any bins' ghost pads.
ObjectRef<GstPad> feeding_pad(GstPad* sink_pad) {
  ObjectRef<GstPad> peer(gst_pad_get_peer(sink_pad));
  while (peer && GST_IS_PROXY_PAD(peer.get())) {
    const ObjectRef<GstProxyPad> inner(gst_proxy_pad_get_internal(GST_PROXY_PAD(peer.get())));
    peer.reset(inner ? gst_pad_get_peer(GST_PAD(inner.get())) : nullptr);
  }
  return peer;
}

// The inputs behind `source_pad`; of several, those that carry pictures.
std::vector<ObjectRef<GstPad>> inputs_of(GstPad* source_pad) {
  auto inputs = collect<GstPad>(gst_pad_iterate_internal_links(source_pad));
  if (inputs.size() < 2) return inputs;
  std::erase_if(inputs, [](const ObjectRef<GstPad>& pad) {
    const std::string type = media_type(CapsRef(gst_pad_get_current_caps(pad.get())).get());
    return !type.starts_with("video/") && !type.starts_with("image/");
  });
  return inputs;
}

bool joins_streams(GstElement* element, size_t inputs) {
  return inputs > 1 || has_class_word(element, "Compositor") ||
         (is_one_of(factory_name(element), {"input-selector", "concat", "funnel"}) &&
          collect<GstPad>(gst_element_iterate_sink_pads(element)).size() > 1);
}

bool loses_frames(GstElement* element, const RawVideo& in, const RawVideo& out) {
  const std::string_view factory = factory_name(element);
  if (factory == "queue") return get_property<int>(element, "leaky") != 0;
  if (factory == "identity") return get_property<float>(element, "drop-probability") > 0;
  if (is_one_of(factory, {"videorate", "imagefreeze", "valve", "output-selector", "dsvselect"}))
    return true;
  return in && out && in->fps_n > 0 && out->fps_n > 0 &&
         int64_t{in->fps_n} * out->fps_d != int64_t{out->fps_n} * in->fps_d;
}

bool adds_borders(GstElement* scaler, const GstVideoInfo& in, const GstVideoInfo& out) {
  if (get_property<gboolean>(scaler, "add-borders") == FALSE) return false;
  const auto shape = [](const GstVideoInfo& info) {
    return static_cast<double>(info.width) * info.par_n / info.par_d / info.height;
  };
  const double ratio = shape(in) / shape(out);
  return (ratio > 1 ? out.height * (1 - 1 / ratio) : out.width * (1 - ratio)) >= 1;
}

// How the element may move the picture; null if it does not. Effects that are not known to be
// harmless are doubted, since a wrong score is worse than an error.
const char* picture_effect(GstElement* element, const GstVideoInfo& in, const GstVideoInfo& out) {
  const std::string_view factory = factory_name(element);
  if (is_one_of(factory, {"videoscale", "videoconvertscale"})) {
    return adds_borders(element, in, out) ? "adds borders (its add-borders=false would not)"
                                          : nullptr;
  }
  if (in.width != out.width || in.height != out.height) return "changes the picture's outline";
  if (factory == "videoflip" &&
      get_property<int>(element, "video-direction") == GST_VIDEO_ORIENTATION_IDENTITY)
    return nullptr;
  const bool harmless =
      factory.find("overlay") != std::string_view::npos ||
      factory.find("detect") != std::string_view::npos ||
      is_one_of(factory, {"alpha", "coloreffects", "deinterlace", "gamma", "gaussianblur", "smooth",
                          "videobalance", "videomedian", "videorate"}) ||
      (GST_IS_BASE_TRANSFORM(element) &&
       gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(element)) != FALSE);
  const bool effect = has_class_word(element, "Effect") || has_class_word(element, "Editor");
  return effect && !harmless ? "can move the picture" : nullptr;
}

}  // namespace

Upstream walk_upstream(GstPad* sink_pad) {
  constexpr int kLongestWalk = 1000;  // A pipeline can have a loop.
  Upstream found;
  bool passed_truth = false;
  // Turning the picture as its tag asks is part of decoding it.
  bool upright = false;
  bool turned = false;
  const auto take_size = [&](const RawVideo& video) {
    if (video)
      found.source_size =
          turned ? Size{video->height, video->width} : Size{video->width, video->height};
  };
  take_size(raw_video_on(sink_pad));
  ObjectRef<GstPad> output = feeding_pad(sink_pad);
  for (int step = 0; output && step < kLongestWalk; ++step) {
    const RawVideo out = raw_video_on(output.get());
    const ObjectRef<GstElement> owner(gst_pad_get_parent_element(output.get()));
    if (!owner) break;
    GstElement* const element = owner.get();
    const std::string_view factory = factory_name(element);
    const auto doubt = [&](Doubt::Kind kind, const char* effect) {
      auto& doubts = kind == kMovesPicture ? found.picture_doubts : found.numbering_doubts;
      doubts.push_back({kind, std::string(factory), take_string(gst_element_get_name(element)),
                        effect, passed_truth});
    };

    auto inputs = inputs_of(output.get());
    if (inputs.empty()) {
      if (is_one_of(factory, {"multifilesrc", "imagesequencesrc"}) &&
          find_property(element, "loop") != nullptr &&
          get_property<gboolean>(element, "loop") != FALSE) {
        doubt(kLosesPlace, "the source has loop=true and does not say when it starts again");
      }
      if (out &&
          is_one_of(factory, {"appsrc", "intervideosrc", "intersrc", "proxysrc", "shmsrc"})) {
        doubt(kHidesSource, "hides where its frames come from");
      }
      break;
    }
    // Across a queue or one of ours, the two pads' caps differ only while a change is on its way.
    const bool neutral = has_class_word(element, "Generic") || factory.starts_with("dsv") ||
                         factory == "videoconvert";
    const RawVideo in = neutral ? out : raw_video_on(inputs.front().get());
    const bool follows_tag =
        factory == "videoflip" &&
        get_property<int>(element, "video-direction") == GST_VIDEO_ORIENTATION_AUTO;
    if (follows_tag) {
      upright = true;
      turned = in && out && in->width != out->width;
    }
    // Only where the size really changes: behind a queue, the source may be at a later frame.
    if (in && (!out || in->width != out->width || in->height != out->height)) take_size(in);
    if (out && joins_streams(element, inputs.size())) {
      doubt(kMovesPicture, "mixes or joins streams");
    } else if (const char* effect = in && out && !neutral && !follows_tag
                                        ? picture_effect(element, *in, *out)
                                        : nullptr) {
      doubt(kMovesPicture, effect);
    }
    if (loses_frames(element, in, out))
      doubt(kLosesFrames, "can drop or repeat frames before they are numbered");
    passed_truth = passed_truth || factory == "dsvtruth";
    found.has_detector = found.has_detector || is_one_of(factory, {"dsvdetect", "dsvregions"});
    output = feeding_pad(inputs.front().get());
    if (factory == "tee") found.tee_inputs.push_back(std::move(inputs.front()));
  }
  if (!upright && has_rotation_tag(sink_pad))
    found.picture_doubts.push_back({kMovesPicture, kRotationTag, kRotationTag, "", true});
  return found;
}

bool is_trusted(const Doubt& doubt, std::string_view trust) {
  return std::ranges::any_of(split(trust, ','), [&](std::string_view name) {
    name = trim(name);
    return !name.empty() && (name == doubt.element || name == doubt.factory);
  });
}

void require_no_doubt(const std::vector<Doubt>& doubts, std::string_view trust) {
  for (const Doubt& doubt : doubts) {
    if (is_trusted(doubt, trust)) continue;
    const std::string who = doubt.element.starts_with(doubt.factory)
                                ? doubt.element
                                : fmt::format("{} ({})", doubt.element, doubt.factory);
    if (doubt.factory == kRotationTag) {
      throw Error(
          "the video has a tag that rotates it for display. Put videoflip video-direction=auto "
          "after the "
          "decoder; or, if the labels are on the picture as it is stored, set trust={}",
          kRotationTag);
    }
    if (doubt.kind == kMovesPicture) {
      throw Error(
          "{} {}, so boxes found after it are not in the source's pixels. Move it after the "
          "detector; or, if it leaves people where the labels have them, set trust={}",
          who, doubt.effect, doubt.element);
    }
    if (doubt.kind == kLosesFrames) {
      throw Error(
          "{} {}, so boxes would land on the wrong frames. Put dsvtruth before it; or, if "
          "frames count from 1 as they leave it, set trust={}",
          who, doubt.effect, doubt.element);
    }
    if (doubt.kind == kLosesPlace) {
      throw Error(
          "{}, so frames cannot be numbered. Play an undamaged source once from its start, and "
          "pick "
          "frames with dsvselect; or, if a plain count is right, set trust={}",
          doubt.effect, doubt.element);
    }
    throw Error(
        "{} {}, so their size and numbers in the source are unknown. Put dsvtruth right "
        "after it, or set truth-size, to count them from 1",
        who, doubt.effect);
  }
}

}  // namespace dsv
