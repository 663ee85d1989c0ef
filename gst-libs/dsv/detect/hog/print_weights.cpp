// Run by the build: prints a source file that holds OpenCV's people weights.

#include <fmt/core.h>

#include <opencv2/objdetect.hpp>

int main() {
  fmt::print("#include \"dsv/detect/hog/window_scores.h\"\n");
  fmt::print("const dsv::hog::Weights dsv::hog::kPeopleWeights = {{\n");
  for (const float weight : cv::HOGDescriptor::getDefaultPeopleDetector()) {
    fmt::print("{:a}F,\n", weight);
  }
  fmt::print("}};\n");
}
