#pragma once

#include <string>

#include "dsv/image/size.h"
#include "dsv/support/files.h"

namespace dsv {

// MOTChallenge's seqinfo.ini. What it leaves out is empty or zero.
struct SequenceInfo {
  fs::path path;
  std::string name;
  std::string image_folder;
  std::string labelled_by;  // Our own key, labelledBy.
  Size size;
  int frames = 0;
  double frame_rate = 0;
};

SequenceInfo read_sequence_info(const fs::path& folder);

// Looks beside the label file and, from a folder called gt, one level up.
SequenceInfo sequence_info_for_labels(const fs::path& labels);

}  // namespace dsv
