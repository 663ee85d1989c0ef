#include "cli/progress.h"

#include <unistd.h>

namespace dsv {
namespace {

constexpr const char* kClearLine = "\r\033[K";

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

ProgressDisplay::ProgressDisplay() : terminal_(isatty(STDERR_FILENO) != 0) {}

double ProgressDisplay::elapsed_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressDisplay::update(const Progress& progress) {
  if (latest_.cells == 0)
    fmt::print(stderr, "{} cells, {} of them done already\n", progress.cells, progress.reused);
  latest_ = progress;
  const double elapsed = elapsed_seconds();
  if (elapsed < next_seconds_ || progress.share_of_work <= 0) return;
  next_seconds_ = elapsed + (terminal_ ? 0.25 : std::clamp(elapsed, 5.0, 60.0));
  fmt::print(stderr, "{}{}/{} cells, {:.0f}%, about {} left{}", terminal_ ? kClearLine : "",
             progress.ended, progress.cells, 100 * progress.share_of_work,
             duration_text(elapsed * (1 / progress.share_of_work - 1)), terminal_ ? "" : "\n");
}

void ProgressDisplay::finish() const {
  fmt::print(stderr, "{}ran {} cells in {}\n", terminal_ ? kClearLine : "",
             latest_.cells - latest_.reused, duration_text(elapsed_seconds()));
}

}  // namespace dsv
