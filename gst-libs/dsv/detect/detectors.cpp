#include <array>

#include "dsv/detect/acf/acf.h"
#include "dsv/detect/c4/c4.h"
#include "dsv/detect/detector.h"
#include "dsv/detect/dpm/dpm.h"
#include "dsv/detect/hog/hog.h"
#include "dsv/detect/hoglbp/hoglbp.h"
#include "dsv/detect/network/network_detector.h"
#include "dsv/detect/program/program_detector.h"
#include "dsv/support/lookup.h"

namespace dsv {

std::span<const DetectorKind> detector_kinds() {
  static constexpr std::array kKinds{
      DetectorKind{"hog", "Dalal and Triggs's HOG with OpenCV's people weights; 96 px model",
                   hog::make_detector, nullptr, OwnModel::kRefused},
      DetectorKind{"hoglbp", "HOG and LBP with occlusion handling, with our weights; 96 px model",
                   hoglbp::make_detector},
      DetectorKind{"c4", "The C4 cascade on census codes, with our weights; 108 px model",
                   c4::make_detector},
      DetectorKind{"acf-inria", "Aggregate channel features, trained on INRIA; 100 px model",
                   acf::make_inria_detector, &published::kAcfInria},
      DetectorKind{"acf-caltech", "Aggregate channel features, trained on Caltech; 50 px model",
                   acf::make_caltech_detector, &published::kAcfCaltech},
      DetectorKind{"latsvm", "Deformable parts, trained on PASCAL VOC 2007; 80 px model",
                   dpm::make_voc_detector, &published::kLatsvm},
      DetectorKind{"latsvm-inria", "Deformable parts, trained on INRIA; 96 px model",
                   dpm::make_inria_detector, &published::kLatsvmInria},
      DetectorKind{"yolox-nano", "Megvii's YOLOX-Nano, a network trained on COCO; 416x416 input",
                   network::make_onnx_detector, &published::kYoloxNano, OwnModel::kAllowed,
                   Scores::kProbabilities, Family::kNetwork},
      DetectorKind{"yolo-fastest",
                   "Yolo-Fastest 1.1, a network for people alone; input of the frame's size",
                   network::make_darknet_detector, &published::kYoloFastest, OwnModel::kAllowed,
                   Scores::kProbabilities, Family::kNetwork},
      DetectorKind{"onnx", "Your own network: onnx:model=FILE", network::make_onnx_detector,
                   nullptr, OwnModel::kRequired, Scores::kProbabilities, Family::kNetwork},
      DetectorKind{"exec", "Your own program: exec:COMMAND", program::make_detector, nullptr,
                   OwnModel::kRefused, Scores::kProbabilities, Family::kProgram},
  };
  return kKinds;
}

const DetectorKind& find_detector(std::string_view name) {
  return find_by_name(detector_kinds(), name, "detector");
}

}  // namespace dsv
