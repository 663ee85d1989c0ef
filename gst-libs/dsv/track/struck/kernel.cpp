#include "dsv/track/struck/kernel.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/track/struck/kernel.cpp"
#include <hwy/foreach_target.h>

#include "dsv/image/floats-inl.h"
#include "dsv/track/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::struck::HWY_NAMESPACE {
using namespace dsv::HWY_NAMESPACE;

constexpr hn::ScalableTag<int32_t> kInts;
constexpr hn::ScalableTag<int16_t> kPairs;
using Ints = hn::Vec<decltype(kInts)>;

// A series for a 16th of the exponent, squared four times. Highway's own fuses multiplications
// where the CPU can, and a last bit's difference would grow into another track.
HWY_INLINE Floats kernel_of(Ints both_lengths, Ints product) {
  // A distance that wraps is far enough to give -1 either way.
  const Floats distance = hn::Abs(hn::ConvertTo(kFloats, both_lengths - product - product));
  const Floats x = hn::Max(distance * floats(-0.2F / 16 / kUnit / kUnit), floats(-1));
  Floats value = x * floats(1.0F / 120);
  HWY_UNROLL(4)
  for (const float term : {1.0F / 24, 1.0F / 6, 0.5F, 1.0F}) value = (value + floats(term)) * x;
  HWY_UNROLL(4)
  for (int squaring = 0; squaring < 4; ++squaring) value *= value + floats(2);
  return value;
}

void each_kernel_value(const Sample& sample, std::span<const Sample> others, float* values) {
  for (const Sample& other : others) {
    Ints products = hn::Zero(kInts);
    for (int i = 0; i < kFeatures; i += 2 * kFloatLanes) {
      products += pair_products(hn::LoadU(kPairs, &sample.features[i]),
                                hn::LoadU(kPairs, &other.features[i]));
    }
    *values++ = hn::GetLane(kernel_of(hn::Set(kInts, sample.squared_length + other.squared_length),
                                      hn::SumOfLanes(kInts, products)));
  }
}

// Takes kCount vectors at a time while there are so many, and then fewer.
template <int kCount>
HWY_INLINE Floats add_vectors(const SampleBlock& block, int lane, std::span<const Sample> vectors,
                              const float* weights, Floats sum) {
  for (; vectors.size() >= kCount; vectors = vectors.subspan(kCount)) {
    Ints products[kCount];
    HWY_UNROLL(8)
    for (Ints& product : products) product = hn::Zero(kInts);
    for (size_t pair = 0; pair < kFeatures / 2; ++pair) {
      const auto ours = hn::Load(kPairs, block.pairs[pair][lane]);
      HWY_UNROLL(8)
      for (int i = 0; i < kCount; ++i) {
        int32_t theirs = 0;
        std::memcpy(&theirs, &vectors[i].features[2 * pair], sizeof theirs);
        products[i] += pair_products(ours, hn::BitCast(kPairs, hn::Set(kInts, theirs)));
      }
    }
    const Ints lengths = hn::Load(kInts, block.squared_lengths + lane);
    HWY_UNROLL(8)
    for (int i = 0; i < kCount; ++i) {
      const Ints both_lengths = lengths + hn::Set(kInts, vectors[i].squared_length);
      sum += kernel_of(both_lengths, products[i]) * floats(*weights++);
    }
  }
  if constexpr (kCount > 1) return add_vectors<kCount / 2>(block, lane, vectors, weights, sum);
  return sum;
}

void weighted_sums(const SampleBlock& block, std::span<const Sample> vectors, const float* weights,
                   float* sums) {
  for (int lane = 0; lane < SampleBlock::kSamples; lane += kFloatLanes)
    hn::StoreU(add_vectors<8>(block, lane, vectors, weights, floats(0)), kFloats, sums + lane);
}

}  // namespace dsv::struck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv::struck {

HWY_EXPORT(each_kernel_value);
HWY_EXPORT(weighted_sums);

void kernels(const Sample& sample, std::span<const Sample> others, float* values) {
  HWY_DYNAMIC_DISPATCH(each_kernel_value)(sample, others, values);
}

void weighted_kernels(const SampleBlock& block, std::span<const Sample> vectors,
                      const float* weights, float* sums) {
  HWY_DYNAMIC_DISPATCH(weighted_sums)(block, vectors, weights, sums);
}

}  // namespace dsv::struck
#endif
