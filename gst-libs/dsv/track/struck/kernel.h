#pragma once

#include <span>

#include "dsv/track/struck/samples.h"

namespace dsv::struck {

// Here the kernel is exp(-0.2 * squared distance) - 1. The 1 cancels, as the weights of support
// vectors sum to 0, and without it floats still tell samples apart in the dark.

// Between `sample` and each of `others`.
void kernels(const Sample& sample, std::span<const Sample> others, float* values);

// For each sample of the block, the sum over `vectors` of weight times kernel.
void weighted_kernels(const SampleBlock& block, std::span<const Sample> vectors,
                      const float* weights, float* sums);

}  // namespace dsv::struck
