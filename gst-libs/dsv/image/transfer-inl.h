// Between 8-bit levels and linear light, for kernels.

// Highway includes this once for each target.
#if defined(DSV_IMAGE_TRANSFER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_IMAGE_TRANSFER_INL_H
#undef DSV_IMAGE_TRANSFER_INL_H
#else
#define DSV_IMAGE_TRANSFER_INL_H
#endif

#include "dsv/image/floats-inl.h"
#include "dsv/image/transfer.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
using Ints = hn::Vec<decltype(kInts)>;

// The place of any light, negative too, in Transfer::nearest_levels().
HWY_INLINE Ints light_index(Floats light) {
  const Ints darkest = hn::BitCast(kInts, floats(Transfer::kDarkest));
  const Ints bits = hn::Clamp(hn::BitCast(kInts, light), darkest, hn::BitCast(kInts, floats(1)));
  return hn::ShiftRight<Transfer::kDroppedBits>(bits - darkest);
}

// One at a time, which takes two thirds of the time that gather instructions do.
template <ptrdiff_t kIndexStep, ptrdiff_t kValueStep, class Value, class Index>
HWY_INLINE void look_up(const Value* table, const Index* indices, ptrdiff_t count, Value* values) {
  constexpr ptrdiff_t kRun = 16;
  for (; count >= kRun; count -= kRun, indices += kRun * kIndexStep, values += kRun * kValueStep) {
    HWY_UNROLL(16)
    for (ptrdiff_t i = 0; i < kRun; ++i) values[i * kValueStep] = table[indices[i * kIndexStep]];
  }
  for (ptrdiff_t i = 0; i < count; ++i) values[i * kValueStep] = table[indices[i * kIndexStep]];
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
