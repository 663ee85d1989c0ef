#include <algorithm>
#include <array>

#include "elements.h"

namespace {

gboolean init_plugin(GstPlugin* plugin) noexcept {
  const std::array types{dsv::truth_element(),    dsv::select_element(),     dsv::rgb_element(),
                         dsv::noise_element(),    dsv::brightness_element(), dsv::defocus_element(),
                         dsv::compress_element(), dsv::detect_element(),     dsv::regions_element(),
                         dsv::track_element(),    dsv::score_element(),      dsv::export_element()};
  const auto add = [&](const dsv::ElementType& type) {
    return dsv::register_element(plugin, type);
  };
  return std::ranges::all_of(types, add) ? TRUE : FALSE;
}

}  // namespace

#define PACKAGE "dsv"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, dsv,
                  "Distort surveillance video, detect people and score the result", init_plugin,
                  DSV_VERSION, "LGPL", "dsv", "Unknown package origin")
