#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace dsv {

// Calls work(0) to work(count - 1) on up to `threads` threads, the caller's among them.
template <class Work>
void parallel_for(size_t count, int threads, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  for (size_t thread = 1; thread < std::min<size_t>(threads, count); ++thread) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (auto& helper : helpers) helper.get();
}

// Calls work(top, bottom) for one band of `rows` on each thread.
template <class Work>
void parallel_bands(int rows, int threads, const Work& work) {
  const int bands = std::min(rows, threads);
  parallel_for(bands, threads, [&](size_t band) {
    const auto edge = [&](size_t index) { return static_cast<int>(index * rows / bands); };
    work(edge(band), edge(band + 1));
  });
}

}  // namespace dsv
