#pragma once

#include <linear.h>

#include <span>
#include <vector>

namespace dsv::training {

// A descriptor in LIBLINEAR's sparse form.
class Example {
 public:
  Example() = default;
  explicit Example(std::span<const float> descriptor);

  // Calls use(index, value) for each feature that is not zero.
  template <class Use>
  void for_each(Use use) const {
    for (size_t i = 0; i + 2 < nodes_.size(); ++i) use(nodes_[i].index - 1, nodes_[i].value);
  }

  size_t length() const { return nodes_.end()[-2].index - 1; }
  feature_node* nodes() { return nodes_.data(); }

 private:
  std::vector<feature_node> nodes_;  // The last two are the bias's feature and an end mark.
};

struct LinearSvm {
  std::vector<double> weights;
  double bias = 0;

  double score(const Example& example) const;
};

// With the hinge loss. The same examples give the same SVM. Reseeds and uses the process's rand().
LinearSvm fit_svm(std::span<Example> positives, std::span<Example> negatives, double cost);

}  // namespace dsv::training
