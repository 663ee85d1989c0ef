#include "dsv/detect/acf/pyramid.h"

#include <cmath>

#include "dsv/support/parallel.h"

namespace dsv::acf {
namespace {

// Bands overlap by some 14 rows of pixels, so thin ones cost more than they save.
constexpr int kThinnestBand = 16;

double nudge(double scale, Size image, int shrink) {
  const auto [shorter, longer] = std::minmax(image.width, image.height);
  const double whole = std::round(shorter * scale / shrink) * shrink;
  const double lowest = (whole - 0.25 * shrink) / shorter;
  const double highest = (whole + 0.25 * shrink) / shorter;
  const auto misfit = [&](double side) {
    return std::abs(side - std::round(side / shrink) * shrink);
  };
  double best = lowest;
  double least = shrink;
  for (int step = 0; step < 100; ++step) {
    const double candidate = step * 0.01 * (highest - lowest) + lowest;
    const double error = std::max(misfit(shorter * candidate), misfit(longer * candidate));
    if (error < least) {
      least = error;
      best = candidate;
    }
  }
  return best;
}

}  // namespace

std::vector<double> pyramid_scales(const Model& model, Size image) {
  const PyramidOptions& options = model.pyramid;
  const double room =
      std::min(image.height / options.smallest_height, image.width / options.smallest_width);
  const double count =
      std::floor(options.levels_per_octave * (options.enlarged_octaves + std::log2(room)) + 1);
  std::vector<double> scales;
  for (int level = 0; level < count; ++level) {
    const double nominal =
        std::exp2(options.enlarged_octaves - 1.0 * level / options.levels_per_octave);
    if (std::min(image.width, image.height) * nominal < model.channels.shrink) break;
    const double scale = nudge(nominal, image, model.channels.shrink);
    if (scales.empty() || scale != scales.back()) scales.push_back(scale);
  }
  return scales;
}

Pyramid::Pyramid(const Model& model, Size image) : image_(image), padding_(model.pyramid.padding) {
  const PyramidOptions& options = model.pyramid;
  const int shrink = model.channels.shrink;
  const std::vector<double> scales = pyramid_scales(model, image);
  const auto cells_at = [&](double scale) {
    return Size{static_cast<int>(std::lround(image.width * scale / shrink)),
                static_cast<int>(std::lround(image.height * scale / shrink))};
  };

  const size_t period = options.approximated + 1;
  for (size_t i = 0; i < scales.size(); i += period) {
    const Size cells = cells_at(scales[i]);
    if (std::abs(scales[i] - 0.5) < 1e-12 && (period > 1 || options.levels_per_octave == 1)) {
      half_.reshape({cells.width * shrink, cells.height * shrink}, kColourChannels);
      halve_ = SeparableFilter::alike(resampling, image, half_.size());
    }
    computed_.push_back({ChannelMaker(model.channels, halve_ ? half_.size() : image, cells),
                         halve_.has_value(), Planes(cells, kChannels)});
  }

  const auto resample_and_smooth = [&](int from, int to) {
    return chained(resampling(from, to), triangle_smoothing(to, options.channel_smoothing));
  };
  for (size_t i = 0; i < scales.size(); ++i) {
    const size_t nearest = std::min((i + (period - 1) / 2) / period, computed_.size() - 1);
    const auto gain = [&](size_t group) {
      return static_cast<float>(
          std::pow(scales[i] / scales[nearest * period], -options.lambdas[group]));
    };
    const Size cells = cells_at(scales[i]);
    levels_.push_back(
        {scales[i],
         cells,
         nearest,
         SeparableFilter::alike(resample_and_smooth, computed_[nearest].channels.size(), cells),
         {gain(0), gain(1), gain(2)}});
  }
}

void Pyramid::visit(const RgbImage& image, int threads,
                    const std::function<void(size_t, const Planes&)>& use) {
  // Threads take tasks in order, and a task waits only for earlier ones.
  std::vector<std::packaged_task<void()>> bands;
  using Done = std::vector<std::shared_future<void>>;
  const auto wait_for = [](const Done& done) {
    for (const auto& band : done) band.get();
  };
  const auto add_bands = [&](const Planes& planes, const std::function<void(int, int)>& work) {
    const int rows = planes.size().height;
    const int count = std::clamp(rows / kThinnestBand, 1, threads);
    Done done;
    for (int band = 0; band < count; ++band)
      done.emplace_back(
          bands.emplace_back([=] { work(rows * band / count, rows * (band + 1) / count); })
              .get_future());
    return done;
  };

  Done halved;
  if (halve_) {
    halved = add_bands(half_, [&](int top, int bottom) {
      RowStream luv = luv_rows(image, reach(halve_->down()));
      for (int y = top; y < bottom; ++y)
        halve_->filter_row(rows_of(luv), y, kColourChannels, half_.row(y));
    });
  }
  std::vector<Done> computed;
  computed.reserve(computed_.size());
  for (const Computed& level : computed_) {
    computed.push_back(add_bands(level.channels, [&](int top, int bottom) {
      if (level.from_half) {
        wait_for(halved);
        level.maker.make(rows_of(half_), top, bottom, level.channels);
      } else {
        RowStream luv = luv_rows(image, level.maker.source_depth());
        level.maker.make(rows_of(luv), top, bottom, level.channels);
      }
    }));
  }

  scratch_.resize(threads);
  parallel_on_threads(bands.size() + levels_.size(), threads, [&](size_t task, size_t thread) {
    if (task < bands.size()) return bands[task]();
    const size_t index = task - bands.size();
    wait_for(computed[levels_[index].computed]);
    scratch_[thread].reshape(largest(), kChannels);
    read_level(levels_[index], scratch_[thread]);
    use(index, scratch_[thread]);
  });
}

void Pyramid::read_level(const Level& level, const Planes& out) const {
  constexpr std::array kGroupStarts{0, kColourChannels, kColourChannels + 1, kChannels};
  const Planes& source = computed_[level.computed].channels;
  const auto [width, height] = level.cells;
  const int left = padding_.width;
  for (int y = 0; y < height; ++y) {
    const PlaneRow row = out.row(padding_.height + y);
    for (size_t group = 0; group < level.gains.size(); ++group) {
      const int first = kGroupStarts[group];
      level.filter.filter_row([&](int input) { return source.row(input).from(first); }, y,
                              kGroupStarts[group + 1] - first, row.from(first, left),
                              level.gains[group]);
    }
    // Colour repeats its edge; gradients end.
    for (int channel = 0; channel < kChannels; ++channel) {
      float* const values = row[channel];
      const bool colour = channel < kColourChannels;
      std::fill_n(values, left, colour ? values[left] : 0);
      std::fill_n(values + left + width, left, colour ? values[left + width - 1] : 0);
    }
  }
  const auto pad_row = [&](int y, int edge) {
    for (int channel = 0; channel < kChannels; ++channel) {
      if (channel < kColourChannels) {
        std::copy_n(out.row(edge)[channel], width + 2 * left, out.row(y)[channel]);
      } else {
        std::fill_n(out.row(y)[channel], width + 2 * left, 0.0F);
      }
    }
  };
  for (int y = 0; y < padding_.height; ++y) {
    pad_row(y, padding_.height);
    pad_row(padding_.height + height + y, padding_.height + height - 1);
  }
}

}  // namespace dsv::acf
