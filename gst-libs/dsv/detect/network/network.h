#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dsv/support/module.h"

namespace dsv::network {

using Shape = std::vector<int64_t>;

struct Tensor {
  std::string name;
  Shape shape;
  std::vector<float> values;  // Whatever type the graph has for them.
  bool integers = false;
};

using Tensors = std::vector<Tensor>;

// A graph in some runtime, whose errors it throws.
class Network {
 public:
  virtual ~Network() = default;

  virtual Tensors run(const Tensors& inputs) = 0;
  // The runtime's name and version.
  virtual std::string runtime() const = 0;
};

struct NetworkSource {
  std::string model;
  std::string darknet_config;  // Its text; empty for ONNX.
  std::string provider;
  int threads;
};

}  // namespace dsv::network

// In the modules "opencv" and "onnxruntime". The caller owns the result.
DSV_MODULE_ENTRY dsv::network::Network* dsv_open_network(const dsv::network::NetworkSource& source);
