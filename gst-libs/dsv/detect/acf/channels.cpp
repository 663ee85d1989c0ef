#include "dsv/detect/acf/channels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsv/detect/acf/channels.cpp"
#include <hwy/foreach_target.h>

#include "dsv/detect/gradient-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dsv::HWY_NAMESPACE {

// For positive values. Newton's method on the inverse root needs no division.
HWY_INLINE Floats cube_root(Floats value) {
  constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
  const Floats bits = hn::ConvertTo(kFloats, hn::BitCast(kInts, value));
  Floats inverse = hn::BitCast(
      kFloats, hn::ConvertTo(kInts, hn::NegMulAdd(bits, floats(1.0F / 3), floats(1.41991e9F))));
  const Floats third = value * floats(1.0F / 3);
  HWY_UNROLL(3)
  for (int step = 0; step < 3; ++step)
    inverse *= hn::NegMulAdd(third * inverse, inverse * inverse, floats(4.0F / 3));
  return value * inverse * inverse;
}

void luv_kernel(const RgbImage& image, int y, PlaneRow luv) {
  const uint8_t* const rgb[3] = {image.row(0, y), image.row(1, y), image.row(2, y)};
  for (int x = 0, width = image.size().width; x < width; x += kFloatLanes) {
    const Floats red = load_bytes(rgb[0] + x);
    const Floats green = load_bytes(rgb[1] + x);
    const Floats blue = load_bytes(rgb[2] + x);
    const auto mix = [&](float r, float g, float b) HWY_ATTR {
      return hn::MulAdd(red, floats(r / 255),
                        hn::MulAdd(green, floats(g / 255), blue * floats(b / 255)));
    };
    const Floats cie_x = mix(0.430574F, 0.341550F, 0.178325F);
    const Floats cie_y = mix(0.222015F, 0.706655F, 0.071330F);
    const Floats cie_z = mix(0.020183F, 0.129553F, 0.939180F);
    // The toolbox looks lightness up in a table of 1024 steps.
    const Floats step = hn::Floor(cie_y * floats(1024)) * floats(1.0F / 1024);
    const Floats curved = hn::MulSub(cube_root(hn::Max(step, floats(0.008F))), floats(116.0F / 270),
                                     floats(16.0F / 270));
    const Floats light =
        hn::IfThenElse(step > floats(0.00885645F), curved, step * floats(903.2963F / 270));
    const Floats inverse =
        floats(1) /
        hn::MulAdd(cie_y, floats(15), hn::MulAdd(cie_z, floats(3), cie_x + floats(1e-35F)));
    const Floats u = hn::MulSub(cie_x * inverse, floats(13 * 4), floats(13 * 0.197833F));
    const Floats v = hn::MulSub(cie_y * inverse, floats(13 * 9), floats(13 * 0.468331F));
    hn::Store(light, kFloats, luv[0] + x);
    hn::Store(hn::MulAdd(light, u, floats(88.0F / 270)), kFloats, luv[1] + x);
    hn::Store(hn::MulAdd(light, v, floats(134.0F / 270)), kFloats, luv[2] + x);
  }
}

// Gives the magnitude, and the orientation in bins from 0 to 6.
void luv_gradient_kernel(PlaneRow above, PlaneRow row, PlaneRow below, int width, PlaneRow out) {
  for (int x = 0; x < width; x += kFloatLanes) {
    const Gradient gradient = strongest_gradient(above[0] + x, row[0] + x, below[0] + x, row.pitch);
    hn::Store(hn::Sqrt(gradient.energy) * floats(0.5F), kFloats, out[0] + x);
    hn::Store(floats(acf::kOrientations / 2.0F) -
                  turn_from_vertical<acf::kOrientations>(gradient.dx, gradient.dy),
              kFloats, out[1] + x);
  }
}

// `out[0]` comes with the mean magnitude around each pixel, and leaves with its normalised one.
void vote_kernel(PlaneRow gradient, float constant, int width, PlaneRow out) {
  for (int x = 0; x < width; x += kFloatLanes) {
    const Floats magnitude =
        hn::Load(kFloats, gradient[0] + x) / (hn::Load(kFloats, out[0] + x) + floats(constant));
    hn::Store(magnitude, kFloats, out[0] + x);
    const Floats orientation = hn::Load(kFloats, gradient[1] + x);
    HWY_UNROLL(6)
    for (int bin = 0; bin < acf::kOrientations; ++bin) {
      // Bin 0 collects from both ends of the range.
      const Floats distance = bin == 0
                                  ? hn::Min(orientation, floats(acf::kOrientations) - orientation)
                                  : hn::Abs(orientation - floats(static_cast<float>(bin)));
      hn::Store(hn::Max(hn::NegMulAdd(distance, magnitude, magnitude), floats(0)), kFloats,
                out[1 + bin] + x);
    }
  }
}

}  // namespace dsv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dsv {

HWY_EXPORT(luv_kernel);
HWY_EXPORT(luv_gradient_kernel);
HWY_EXPORT(vote_kernel);

namespace acf {
namespace {

// Continues the line through the two samples at each end by one more. A central difference there
// is then the toolbox's one-sided one.
AxisFilter extrapolation(int count) {
  AxisFilter filter(count + 2);
  for (int i = -1; i <= count; ++i) {
    const int nearest = std::clamp(i, 0, count - 1);
    filter[i + 1].add(nearest, 2);
    filter[i + 1].add(std::clamp(2 * nearest - i, 0, count - 1), -1);
  }
  return filter;
}

SeparableFilter resize_and_smooth(Size from, Size to, double radius) {
  const auto along = [&](int before, int after) {
    return chained(resampling(before, after), triangle_smoothing(after, radius));
  };
  return {along(from.width, to.width),
          chained(along(from.height, to.height), extrapolation(to.height))};
}

// Border cells lose an eighth of their votes to the outside, which is made up for.
AxisFilter soft_cell_mean(int cells, int side) {
  AxisFilter scaling(cells);
  for (int i = 0; i < cells; ++i)
    scaling[i].add(i, (i == 0 ? 8.0 / 7 : 1) * (i == cells - 1 ? 8.0 / 7 : 1) / side);
  return chained(bilinear_pooling(cells, side), scaling);
}

}  // namespace

RowStream luv_rows(const RgbImage& image, int depth) {
  return {image.size().width, kColourChannels, depth, [&image](int y, PlaneRow row) {
            HWY_DYNAMIC_DISPATCH(luv_kernel)(image, y, row);
          }};
}

ChannelMaker::ChannelMaker(const ChannelOptions& options, Size source, Size cells)
    : options_(options),
      pixels_{cells.width * options.shrink, cells.height * options.shrink},
      resize_(resize_and_smooth(source, pixels_, options.image_smoothing)),
      surround_(SeparableFilter::alike(
          [&](int side) { return triangle_smoothing(side, options.normalising_radius); }, pixels_)),
      cell_mean_(SeparableFilter::alike(resampling, pixels_, cells)),
      cell_votes_(SeparableFilter::alike(
          [&](int side, int count) {
            return options.soft_cells ? soft_cell_mean(count, options.shrink)
                                      : resampling(side, count);
          },
          pixels_, cells)) {}

void ChannelMaker::make(const RowSource& luv, int top, int bottom, const Planes& channels) const {
  const int width = pixels_.width;
  const int vote_depth = reach(cell_votes_.down());
  RowStream colours(width, kColourChannels, vote_depth + options_.normalising_radius + 2,
                    [&](int y, PlaneRow row) {
                      resize_.filter_row(luv, y, kColourChannels, row);
                      for (int channel = 0; channel < kColourChannels; ++channel) {
                        float* const values = row[channel];
                        values[-1] = 2 * values[0] - values[std::min(1, width - 1)];
                        values[width] = 2 * values[width - 1] - values[std::max(0, width - 2)];
                      }
                    });
  RowStream gradients(width, 2, reach(surround_.down()), [&](int y, PlaneRow row) {
    const std::array rows{colours.row(y), colours.row(y + 1), colours.row(y + 2)};
    HWY_DYNAMIC_DISPATCH(luv_gradient_kernel)(rows[0], rows[1], rows[2], width, row);
  });
  RowStream votes(width, 1 + kOrientations, vote_depth, [&](int y, PlaneRow row) {
    surround_.filter_row(rows_of(gradients), y, 1, row);
    HWY_DYNAMIC_DISPATCH(vote_kernel)(gradients.row(y), options_.normalising_constant, width, row);
  });
  for (int y = top; y < bottom; ++y) {
    const PlaneRow out = channels.row(y);
    cell_votes_.filter_row([&](int row) { return votes.row(row).from(1); }, y, kOrientations,
                           out.from(kColourChannels + 1));
    cell_mean_.filter_row(rows_of(votes), y, 1, out.from(kColourChannels));
    cell_mean_.filter_row([&](int row) { return colours.row(row + 1); }, y, kColourChannels, out);
  }
}

}  // namespace acf
}  // namespace dsv
#endif
