#pragma once

#include "dsv/detect/acf/model.h"
#include "dsv/detect/detector.h"

// Aggregate channel features (Dollár, Appel, Belongie and Perona, 2014).
namespace dsv::acf {

std::unique_ptr<Detector> make_detector(Model model, const DetectorSettings& settings);

// These read `settings.model`, and calibrate it as the author's demo for that data set does.
std::unique_ptr<Detector> make_inria_detector(const DetectorSettings& settings);
std::unique_ptr<Detector> make_caltech_detector(const DetectorSettings& settings);

}  // namespace dsv::acf
