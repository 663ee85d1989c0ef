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

}  // namespace dsv
