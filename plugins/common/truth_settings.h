#pragma once

#include "common/property.h"
#include "common/trail.h"

namespace dsv {

// The properties and state by which both dsvtruth and dsvscore take a label file.
// `Settings` has the members truth, truth_size and frame_offset.
template <class Settings>
std::vector<Property> with_truth_properties(const char* file_property,
                                            std::vector<Property> others) {
  others.insert(
      others.begin(),
      {property(&Settings::truth, {file_property, "The label file, as MOT, OTB or TLD text"}),
       property(
           &Settings::truth_size,
           {"truth-size", "WxH of the frames that were labelled, if the source is a scaled copy"}),
       property(&Settings::frame_offset,
                {"frame-offset", "Added to the labels' frame numbers: 1 if they count from 0"},
                {-kMaxFrameNumber, kMaxFrameNumber})});
  return others;
}

// Reads the file at once, so that a bad one fails before anything plays, and checks it against
// the video on the first frame.
class TruthSource {
 public:
  TruthSource() = default;
  template <class Settings>
  explicit TruthSource(const Settings& settings) {
    if (!settings.truth_size.empty()) declared_size_ = Size::parse(settings.truth_size);
    if (!settings.truth.empty()) unbound_.emplace(settings.truth, settings.frame_offset);
  }

  Size declared_size() const { return declared_size_; }

  // Null with no file.
  const std::shared_ptr<const BoundTruth>& bind(Size video) {
    if (unbound_) {
      bound_ = std::make_shared<BoundTruth>(*unbound_, video, declared_size_);
      unbound_.reset();
    }
    return bound_;
  }

 private:
  Size declared_size_;
  std::optional<Truth> unbound_;
  std::shared_ptr<const BoundTruth> bound_;
};

}  // namespace dsv
