#include "dsv/image/separable_filter.h"

#include <climits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/image/separable_filter.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

int lane_count() { return kFloatLanes; }

// Sums kCount vectors at once, `step` apart, to keep the multipliers busy.
template <int kCount>
HWY_INLINE void sum_rows(std::span<const PlaneRow> rows, const float* weights, ptrdiff_t at,
                         float* out) {
  Floats sums[kCount];
  HWY_UNROLL(4)
  for (Floats& sum : sums) sum = floats(0);
  for (const PlaneRow& row : rows) {
    const Floats weight = floats(*weights++);
    HWY_UNROLL(4)
    for (ptrdiff_t i = 0; i < kCount; ++i)
      sums[i] = hn::MulAdd(hn::LoadU(kFloats, row.first + at + i * kFloatLanes), weight, sums[i]);
  }
  HWY_UNROLL(4)
  for (ptrdiff_t i = 0; i < kCount; ++i) hn::Store(sums[i], kFloats, out + i * kFloatLanes);
}

void down_kernel(std::span<const PlaneRow> rows, const float* weights, int width, int channels,
                 PlaneRow out) {
  for (int channel = 0; channel < channels; ++channel) {
    const ptrdiff_t start = channel * rows.front().pitch;
    int x = 0;
    for (; x + 3 * kFloatLanes < width; x += 4 * kFloatLanes)
      sum_rows<4>(rows, weights, start + x, out[channel] + x);
    for (; x < width; x += kFloatLanes) sum_rows<1>(rows, weights, start + x, out[channel] + x);
  }
}

template <int kChannels = 6>
void pick_channels(const SeparableFilter::Picks& picks, PlaneRow in, int channels, PlaneRow out,
                   float gain) {
  const int* const starts = picks.starts.data();
  const int32_t* const lanes = picks.lanes.data();
  const float* const weights = picks.weights.data();
  for (; channels >= kChannels; channels -= kChannels) {
    ptrdiff_t pick = 0;
    float* to = out.first;
    for (const int end : picks.ends) {
      Floats sums[kChannels];
      HWY_UNROLL(6)
      for (Floats& sum : sums) sum = floats(0);
      for (; pick < end; ++pick) {
        const auto order = hn::SetTableIndices(kFloats, lanes + pick * kFloatLanes);
        const Floats weight = hn::Load(kFloats, weights + pick * kFloatLanes);
        HWY_UNROLL(6)
        for (int i = 0; i < kChannels; ++i) {
          const Floats loaded = hn::LoadU(kFloats, in[i] + starts[pick]);
          sums[i] = hn::MulAdd(hn::TableLookupLanes(loaded, order), weight, sums[i]);
        }
      }
      HWY_UNROLL(6)
      for (int i = 0; i < kChannels; ++i)
        hn::StoreU(sums[i] * floats(gain), kFloats, to + i * out.pitch);
      to += kFloatLanes;
    }
    in = in.from(kChannels);
    out = out.from(kChannels);
  }
  if constexpr (kChannels > 1) pick_channels<kChannels - 1>(picks, in, channels, out, gain);
}

void across_kernel(const SeparableFilter::Picks& picks, PlaneRow in, int channels, PlaneRow out,
                   float gain) {
  pick_channels(picks, in, channels, out, gain);
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(lane_count);
HWY_EXPORT(down_kernel);
HWY_EXPORT(across_kernel);

SeparableFilter::SeparableFilter(const AxisFilter& across, AxisFilter down)
    : down_(std::move(down)), width_(static_cast<int>(across.size())) {
  const int lane_total = HWY_DYNAMIC_DISPATCH(lane_count)();
  std::vector<int32_t> lanes;
  std::vector<float> weights;
  for (int x = 0; x < width_; x += lane_total) {
    std::vector<int> next(lane_total, INT_MAX);
    const auto advance = [&](int lane, int input) {
      next[lane] = input < across[x + lane].end() ? input : INT_MAX;
      input_width_ = std::max(input_width_, input);
    };
    for (int lane = 0; lane < std::min(lane_total, width_ - x); ++lane)
      advance(lane, across[x + lane].first);
    for (int start = std::ranges::min(next); start != INT_MAX; start = std::ranges::min(next)) {
      picks_.starts.push_back(start);
      for (int lane = 0; lane < lane_total; ++lane) {
        const bool served = next[lane] - start < lane_total;
        lanes.push_back(served ? next[lane] - start : 0);
        weights.push_back(served ? across[x + lane].weights[next[lane] - across[x + lane].first]
                                 : 0);
        if (served) advance(lane, next[lane] + 1);
      }
    }
    picks_.ends.push_back(static_cast<int>(picks_.starts.size()));
  }
  picks_.lanes.reserve(lanes.size());
  picks_.weights.reserve(weights.size());
  std::ranges::copy(lanes, picks_.lanes.data());
  std::ranges::copy(weights, picks_.weights.data());
}

void SeparableFilter::filter_row(const RowSource& source, int y, int channels, PlaneRow out,
                                 float gain) const {
  const Taps& taps = down_[y];
  if (taps.weights.size() == 1) {
    filter_across(source(taps.first), channels, out, gain * taps.weights.front());
    return;
  }
  // All rows are fetched before the scratch row is touched, since making them may use it too.
  std::vector<PlaneRow> rows;
  rows.reserve(taps.weights.size());
  for (int input = taps.first; input < taps.end(); ++input) rows.push_back(source(input));
  thread_local Planes scratch;
  scratch.reshape({input_width_, 1}, channels);
  HWY_DYNAMIC_DISPATCH(down_kernel)
  (rows, taps.weights.data(), input_width_, channels, scratch.row(0));
  filter_across(scratch.row(0), channels, out, gain);
}

void SeparableFilter::filter_across(PlaneRow in, int channels, PlaneRow out, float gain) const {
  HWY_DYNAMIC_DISPATCH(across_kernel)(picks_, in, channels, out, gain);
}

}  // namespace dsv
#endif
