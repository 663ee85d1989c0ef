#include "dsv/distort/noise.h"

#include "common/filter.h"
#include "elements.h"

namespace dsv {
namespace {

struct Settings {
  double sigma = 0;
  double shot = 0;
  int seed = 0;
};

std::vector<Property> properties() {
  return {
      property(&Settings::sigma,
               {"sigma", "Standard deviation as a share of full scale: 25 of 255 levels is 0.098",
                Applies::kAtOnce},
               {0, 1}),
      property(&Settings::shot,
               {"shot", "Photon noise: its standard deviation at white, as a share of that light",
                Applies::kAtOnce},
               {0, 1}),
      property(&Settings::seed,
               {"seed", "With the source frame's number and the position, decides the noise",
                Applies::kAtOnce},
               {0, G_MAXINT}),
  };
}

class NoiseFilter : public Filter, public HasSettings<Settings> {
 public:
  using Filter::Filter;

 private:
  GstFlowReturn process(const MarkedFrame& frame) override {
    const Settings now = settings();
    if (now.sigma == 0 && now.shot == 0) return GST_FLOW_OK;
    add_noise(MappedFrame(frame.buffer, frame.info, GST_MAP_READWRITE).view(),
              {now.sigma, static_cast<uint32_t>(now.seed), now.shot}, frame.number(),
              transfer_on(sink_pad()));
    return GST_FLOW_OK;
  }
};

}  // namespace

ElementType noise_element() {
  return {.name = "dsvnoise",
          .title = "Noise",
          .classification = "Filter/Effect/Video",
          .description = "Adds repeatable Gaussian and shot noise to each R'G'B' channel",
          .base = Filter::kBase,
          .sink_caps = kPixelCaps,
          .create = create<NoiseFilter>,
          .properties = properties};
}

}  // namespace dsv
