#include "dsv/distort/brightness.h"

#include "common/filter.h"
#include "elements.h"

namespace dsv {
namespace {

std::vector<Property> properties() {
  return {
      property(&Brightness::gain,
               {"gain", "Multiplies R'G'B' values; 1 changes nothing", Applies::kAtOnce},
               {0, Brightness::kMaxGain}),
      property(
          &Brightness::offset,
          {"offset", "Added after the gain, as a share of full scale: 25 of 255 levels is 0.098",
           Applies::kAtOnce},
          {-1, 1}),
      property(&Brightness::exposure,
               {"exposure", "In stops, before the gain: -1 halves the light", Applies::kAtOnce},
               {-Brightness::kMaxStops, Brightness::kMaxStops}),
  };
}

class BrightnessFilter : public Filter, public HasSettings<Brightness> {
 public:
  using Filter::Filter;

 private:
  GstFlowReturn process(const MarkedFrame& frame) override {
    const Brightness now = settings();
    if (now.neutral()) return GST_FLOW_OK;
    change_brightness(MappedFrame(frame.buffer, frame.info, GST_MAP_READWRITE).view(), now,
                      transfer_on(sink_pad()));
    return GST_FLOW_OK;
  }
};

}  // namespace

ElementType brightness_element() {
  return {.name = "dsvbrightness",
          .title = "Brightness",
          .classification = "Filter/Effect/Video",
          .description = "Changes the exposure; scales, shifts and clips R'G'B' values",
          .base = Filter::kBase,
          .sink_caps = kPixelCaps,
          .create = create<BrightnessFilter>,
          .properties = properties};
}

}  // namespace dsv
