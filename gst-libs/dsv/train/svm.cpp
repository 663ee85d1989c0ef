#include "dsv/train/svm.h"

#include <algorithm>
#include <cstdlib>

#include "dsv/support/owned.h"

namespace dsv::training {
namespace {

// LIBLINEAR penalises the bias like a weight. A feature as long as a descriptor makes that slight.
constexpr double kBiasFeature = 10;
constexpr double kTolerance = 0.1;  // LIBLINEAR's default.

void destroy_model(model* solved) { free_and_destroy_model(&solved); }

}  // namespace

Example::Example(std::span<const float> descriptor) {
  nodes_.reserve(descriptor.size() - std::ranges::count(descriptor, 0.0F) + 2);
  int index = 1;
  for (const float value : descriptor) {
    if (value != 0) nodes_.push_back({index, value});
    ++index;
  }
  nodes_.push_back({index, kBiasFeature});
  nodes_.push_back({-1, 0});
}

double LinearSvm::score(const Example& example) const {
  double sum = bias;
  example.for_each([&](int index, double value) { sum += weights[index] * value; });
  return sum;
}

LinearSvm fit_svm(std::span<Example> positives, std::span<Example> negatives, double cost) {
  std::vector<feature_node*> rows;
  for (const std::span<Example> examples : {positives, negatives}) {
    for (Example& example : examples) rows.push_back(example.nodes());
  }
  std::vector<double> labels(positives.size(), 1);
  labels.resize(rows.size(), -1);
  const size_t length = positives.front().length();
  const problem data{.l = static_cast<int>(rows.size()),
                     .n = static_cast<int>(length) + 1,
                     .y = labels.data(),
                     .x = rows.data(),
                     .bias = kBiasFeature};
  // The dual solver, because the primal one's result depends on the BLAS that is installed.
  const parameter settings{.solver_type = L2R_L1LOSS_SVC_DUAL, .eps = kTolerance, .C = cost};
  set_print_string_function([](const char* /*text*/) {});
  srand(1);
  const Owned<model, destroy_model> solved(train(&data, &settings));
  return {{solved->w, solved->w + length}, solved->w[length] * kBiasFeature};
}

}  // namespace dsv::training
