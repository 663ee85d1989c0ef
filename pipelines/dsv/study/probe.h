#pragma once

#include "study/process_pool.h"
#include "study/source.h"

namespace dsv {

// What decoding a source shows.
struct Probe {
  Size size;
  double frame_rate = 0;
  int frames = 0;  // As far as the study goes.
  std::string pixel_format;
  std::vector<std::string> plugins;
  std::string warning;
  bool rotated = false;  // By a tag.
};

// For a child process. Decodes as far as `last_frame`, and throws if the decoder loses frames.
Probe probe_source(const Source& source, int last_frame, const ProcessPool::Heartbeat& heartbeat);

}  // namespace dsv
