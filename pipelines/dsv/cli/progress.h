#pragma once

#include <chrono>

#include "study/scheduler.h"

namespace dsv {

// Shows on stderr how far a study is: as one changing line on a terminal, else now and then.
class ProgressDisplay {
 public:
  ProgressDisplay();
  void update(const Progress& progress);
  void finish() const;

 private:
  double elapsed_seconds() const;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool terminal_;
  double next_seconds_ = 1;
  Progress latest_;
};

}  // namespace dsv
