// Vectors of floats.

// Highway includes this once for each target.
#if defined(DSV_IMAGE_FLOATS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_IMAGE_FLOATS_INL_H
#undef DSV_IMAGE_FLOATS_INL_H
#else
#define DSV_IMAGE_FLOATS_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr int kFloatLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;

HWY_INLINE Floats floats(float value) { return hn::Set(kFloats, value); }

HWY_INLINE Floats load_bytes(const uint8_t* from) {
  constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
  return hn::ConvertTo(
      kFloats, hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<uint8_t, decltype(kFloats)>(), from)));
}

// From consecutive values to one vector for each position within a run of kCount, a power of 2.
template <int kCount>
HWY_INLINE void deal(Floats (&vectors)[kCount]) {
  HWY_UNROLL(3)
  for (int span = 1; span < kCount; span *= 2) {
    Floats dealt[kCount];
    HWY_UNROLL(4)
    for (ptrdiff_t i = 0; i < kCount / 2; ++i) {
      dealt[i] = hn::ConcatEven(kFloats, vectors[2 * i + 1], vectors[2 * i]);
      dealt[kCount / 2 + i] = hn::ConcatOdd(kFloats, vectors[2 * i + 1], vectors[2 * i]);
    }
    HWY_UNROLL(8)
    for (int i = 0; i < kCount; ++i) vectors[i] = dealt[i];
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
