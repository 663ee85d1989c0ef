// Grey levels as OpenCV's cvtColor gives them.

// Highway includes this once for each target.
#if defined(DSV_DETECT_GREY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_DETECT_GREY_INL_H
#undef DSV_DETECT_GREY_INL_H
#else
#define DSV_DETECT_GREY_INL_H
#endif

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

// Takes and gives whole numbers. Exact: the sum needs 23 bits.
HWY_INLINE Floats grey_level(Floats red, Floats green, Floats blue) {
  Floats sum = hn::MulAdd(red, floats(9798.0F / 32768), floats(0.5F));
  sum = hn::MulAdd(green, floats(19235.0F / 32768), sum);
  return hn::Floor(hn::MulAdd(blue, floats(3735.0F / 32768), sum));
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
