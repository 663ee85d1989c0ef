#pragma once

#include "dsv/detect/detector.h"
#include "dsv/detect/dpm/pyramid.h"

// Deformable part models (Felzenszwalb, Girshick, McAllester and Ramanan, 2010).
namespace dsv::dpm {

// The root's box, with its edges moved to suit the parts, within the image. It may be empty.
Box refine(const Model& model, const Match& match, Size image);

// These read `settings.model`. They differ in how much of a root's height is taken for a person.
std::unique_ptr<Detector> make_voc_detector(const DetectorSettings& settings);
std::unique_ptr<Detector> make_inria_detector(const DetectorSettings& settings);

}  // namespace dsv::dpm
