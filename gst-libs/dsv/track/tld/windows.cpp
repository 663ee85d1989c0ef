#include "dsv/track/tld/windows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/track/tld/windows.cpp"
#include <hwy/foreach_target.h>

#include "dsv/track/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::tld::HWY_NAMESPACE {
using namespace dsv::HWY_NAMESPACE;

void sum_columns(const GreyImage& image, ptrdiff_t pitch, uint32_t* sums) {
  const hn::ScalableTag<uint32_t> words;
  const hn::Rebind<uint8_t, decltype(words)> bytes;
  const Size size = image.size();
  for (int y = 0; y < size.height; ++y, sums += 2 * pitch) {
    const uint8_t* const row = image.row(y);
    for (int x = 0; x < size.width; x += hn::MaxLanes(words)) {
      const auto levels = hn::PromoteTo(words, hn::LoadU(bytes, row + x));
      hn::Store(hn::Load(words, sums + x) + levels, words, sums + 2 * pitch + x);
      hn::Store(hn::Load(words, sums + pitch + x) + levels * levels, words, sums + 3 * pitch + x);
    }
  }
}

uint64_t sum_between(const uint32_t* top, const uint32_t* bottom, int width) {
  const hn::ScalableTag<uint64_t> wide;
  const hn::Rebind<uint32_t, decltype(wide)> words;
  constexpr int kLanes = hn::MaxLanes(wide);
  auto sum = hn::Zero(wide);
  for (int x = 0; x < width; x += kLanes) {
    const auto columns = hn::LoadU(words, bottom + x) - hn::LoadU(words, top + x);
    sum += hn::IfThenElseZero(hn::FirstN(wide, std::min(kLanes, width - x)),
                              hn::PromoteTo(wide, columns));
  }
  return lane_sum(sum);
}

}  // namespace dsv::tld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::tld {
namespace {

constexpr int kScalesEachWay = 10;
constexpr double kScaleStep = 1.2;
constexpr double kShift = 0.1;
constexpr int kSmallestSide = 24;

int rounded(double value) { return static_cast<int>(std::lround(value)); }

std::vector<int> positions(int last, double step) {
  step = std::max(step, 1.0);
  std::vector<int> all;
  for (int i = 0; rounded(i * step) <= last; ++i) all.push_back(rounded(i * step));
  return all;
}

}  // namespace

HWY_EXPORT(sum_columns);
HWY_EXPORT(sum_between);

Windows::Windows(Size frame, const Box& first) {
  // Kalal's limit would leave a smaller target with no window of its own size.
  const int smallest = std::min(kSmallestSide, rounded(std::min(first.width, first.height)));
  for (int power = -kScalesEachWay; power <= kScalesEachWay; ++power) {
    const double factor = std::pow(kScaleStep, power);
    const Size size{rounded(first.width * factor), rounded(first.height * factor)};
    const int shorter = std::min(size.width, size.height);
    if (shorter < smallest || size.width > frame.width || size.height > frame.height) continue;
    scales_.push_back({size, positions(frame.width - size.width, kShift * shorter),
                       positions(frame.height - size.height, kShift * size.height)});
  }
}

size_t Windows::count() const {
  size_t total = 0;
  for (const WindowScale& scale : scales_) total += scale.lefts.size() * scale.tops.size();
  return total;
}

Box Windows::box(const Window& window) const {
  const Size size = scales_[window.scale].size;
  return {static_cast<float>(window.x), static_cast<float>(window.y),
          static_cast<float>(size.width), static_cast<float>(size.height)};
}

std::vector<Window> Windows::nearest(const Box& target, double least_overlap, size_t most) const {
  // IoU is no more than the share of a window's side that the target covers.
  const auto in_reach = [&](const std::vector<int>& starts, int side, double from, double to) {
    return std::span(std::ranges::lower_bound(starts, from - (1 - least_overlap) * side),
                     std::ranges::upper_bound(starts, std::max(from, to - least_overlap * side)));
  };
  std::vector<std::pair<double, Window>> found;
  for (int index = 0; index < std::ssize(scales_); ++index) {
    const auto& [size, lefts, tops] = scales_[index];
    const double areas = static_cast<double>(size.area()) / target.area();
    if (std::min(areas, 1 / areas) <= least_overlap) continue;
    for (const int y : in_reach(tops, size.height, target.y, target.bottom())) {
      for (const int x : in_reach(lefts, size.width, target.x, target.right())) {
        const double overlap = intersection_over_union(box({index, x, y}), target);
        if (overlap > least_overlap) found.push_back({overlap, {index, x, y}});
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &std::pair<double, Window>::first);
  std::vector<Window> best(std::min(most, found.size()));
  for (size_t i = 0; i < best.size(); ++i) best[i] = found[i].second;
  return best;
}

void ColumnSumsView::make(Scene& scene, Size size) {
  pitch_ = round_up(size.width, kVectorBytes / 4) + kVectorBytes / 4;
  sums_.reserve(2 * pitch_ * (size.height + 1));
  HWY_DYNAMIC_DISPATCH(sum_columns)(scene.view<GreyView>(size)->image, pitch_, sums_.data());
}

double ColumnSumsView::variance(const Window& window, Size size) const {
  const auto mean = [&](int kind) {
    const uint32_t* const top = sums_.data() + (2 * window.y + kind) * pitch_ + window.x;
    const uint32_t* const bottom = top + 2 * pitch_ * size.height;
    return static_cast<double>(HWY_DYNAMIC_DISPATCH(sum_between)(top, bottom, size.width)) /
           static_cast<double>(size.area());
  };
  const double level = mean(0);
  return mean(1) - level * level;
}

}  // namespace dsv::tld
#endif
