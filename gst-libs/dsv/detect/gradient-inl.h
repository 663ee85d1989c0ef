// Colour gradients and their orientation, for every detector that bins them.

// Highway includes this once for each target.
#if defined(DSV_DETECT_GRADIENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DSV_DETECT_GRADIENT_INL_H
#undef DSV_DETECT_GRADIENT_INL_H
#else
#define DSV_DETECT_GRADIENT_INL_H
#endif

#include "dsv/image/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

struct Gradient {
  Floats dx, dy;
  Floats energy;  // The squared length.
};

// The unhalved central differences of the strongest of three channels, `channel_step` apart.
// The pointers are to the channel that wins ties. `above` and `below` are aligned.
HWY_INLINE Gradient strongest_gradient(const float* above, const float* row, const float* below,
                                       ptrdiff_t channel_step) {
  const auto of_channel = [&](ptrdiff_t at) HWY_ATTR -> Gradient {
    const Floats dx = hn::LoadU(kFloats, row + at + 1) - hn::LoadU(kFloats, row + at - 1);
    const Floats dy = hn::Load(kFloats, below + at) - hn::Load(kFloats, above + at);
    return {dx, dy, dx * dx + dy * dy};
  };
  Gradient best = of_channel(0);
  HWY_UNROLL(2)
  for (int channel = 1; channel < 3; ++channel) {
    const Gradient other = of_channel(channel * channel_step);
    const auto stronger = other.energy > best.energy;
    best = {hn::IfThenElse(stronger, other.dx, best.dx),
            hn::IfThenElse(stronger, other.dy, best.dy), hn::Max(other.energy, best.energy)};
  }
  return best;
}

// How far the gradient's line is turned from the vertical towards +x, from -kBins/2 to kBins/2,
// where half a turn is kBins. Within 1e-4 rad.
template <int kBins>
HWY_INLINE Floats turn_from_vertical(Floats dx, Floats dy) {
  const auto in_bins = [](double ninths)
                           HWY_ATTR { return floats(static_cast<float>(ninths * kBins / 9)); };
  const Floats across = hn::Abs(dx);
  const Floats down = hn::Abs(dy);
  // The tangent of the angle from the diagonal, then a minimax arctangent.
  const Floats tangent = (down - across) / (down + across + floats(1e-20F));
  const Floats square = tangent * tangent;
  Floats factor = hn::MulAdd(square, in_bins(-0.11168317), in_bins(0.41900957));
  factor = hn::MulAdd(square, factor, in_bins(-0.9200956));
  factor = hn::MulAdd(square, factor, in_bins(2.8625364));
  const Floats mirror = hn::And(hn::Xor(dx, dy), floats(-0.0F));
  return hn::Xor(hn::NegMulAdd(tangent, factor, in_bins(2.25)), mirror);
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
