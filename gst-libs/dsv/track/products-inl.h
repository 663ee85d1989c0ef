// Sums of products of 16-bit numbers, which are exact and so the same on every CPU.

// Highway includes this once for each target.
#if defined(DSV_TRACK_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_TRACK_PRODUCTS_INL_H
#undef DSV_TRACK_PRODUCTS_INL_H
#else
#define DSV_TRACK_PRODUCTS_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Each lane is the sum of the products of two neighbours.
template <class Shorts>
HWY_INLINE auto pair_products(Shorts a, Shorts b) {
  const hn::Repartition<int32_t, hn::DFromV<Shorts>> wide;
  auto odd = hn::Zero(wide);
  const auto even = hn::ReorderWidenMulAccumulate(wide, a, b, hn::Zero(wide), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

template <class Vector>
HWY_INLINE auto lane_sum(Vector lanes) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<Vector>(), lanes));
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
