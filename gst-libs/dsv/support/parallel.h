#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace dsv {

// Calls work(index, thread) for each index below `count`, on up to `threads` threads, the caller's
// among them. `thread` counts from 0, so that each can have its own scratch space.
template <class Work>
void parallel_on_threads(size_t count, int threads, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&](size_t thread) {
    for (size_t index = next++; index < count; index = next++) work(index, thread);
  };
  std::vector<std::future<void>> helpers;
  for (size_t thread = 1; thread < std::min<size_t>(threads, count); ++thread) {
    helpers.push_back(std::async(std::launch::async, drain, thread));
  }
  drain(0);
  for (auto& helper : helpers) helper.get();
}

template <class Work>
void parallel_for(size_t count, int threads, const Work& work) {
  parallel_on_threads(count, threads, [&](size_t index, size_t /*thread*/) { work(index); });
}

// The results of all the work, in the order of its indices.
template <class Item>
std::vector<Item> joined(std::vector<std::vector<Item>> lists) {
  std::vector<Item> all;
  for (std::vector<Item>& list : lists) std::ranges::move(list, std::back_inserter(all));
  return all;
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
