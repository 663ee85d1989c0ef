#include "dsv/distort/defocus.h"

#include "common/filter.h"
#include "elements.h"

namespace dsv {
namespace {

std::vector<Property> properties() {
  return {
      property(&Defocus::radius,
               {"radius", "Of the disc, in pixels of this frame; up to 0.5 changes nothing",
                Applies::kAtOnce},
               {0, Defocus::kMaxRadius}),
  };
}

class DefocusFilter : public Filter, public HasSettings<Defocus> {
 public:
  using Filter::Filter;

 private:
  void stop() override { scratch_ = {}; }

  GstFlowReturn process(const MarkedFrame& frame) override {
    const Defocus now = settings();
    if (now.neutral()) return GST_FLOW_OK;
    defocus(MappedFrame(frame.buffer, frame.info, GST_MAP_READWRITE).view(), now, scratch_,
            transfer_on(sink_pad()));
    return GST_FLOW_OK;
  }

  RgbImage scratch_;
};

}  // namespace

ElementType defocus_element() {
  return {.name = "dsvdefocus",
          .title = "Defocus",
          .classification = "Filter/Effect/Video",
          .description = "Spreads light over a disc, as a lens out of focus does",
          .base = Filter::kBase,
          .sink_caps = kPixelCaps,
          .create = create<DefocusFilter>,
          .properties = properties};
}

}  // namespace dsv
