#include <array>
#include <opencv2/dnn.hpp>

#include "dsv/detect/network/network.h"
#include "dsv/support/error.h"

namespace dsv::network {
namespace {

// OpenCV reads past the end of a short file without a word.
void require_whole_weights(cv::dnn::Net& net, std::string_view weights) {
  // Three numbers of the version, then a count that has 64 bits from version 0.2 on.
  std::array<uint32_t, 2> version{};
  weights.copy(reinterpret_cast<char*>(version.data()), sizeof version);
  size_t bytes = version[0] > 0 || version[1] >= 2 ? 20 : 16;
  for (const std::string& name : net.getLayerNames()) {
    const auto layer = net.getLayer(net.getLayerId(name));
    if (layer->type == "Region") continue;
    for (const cv::Mat& blob : layer->blobs) bytes += blob.total() * blob.elemSize();
  }
  if (weights.size() != bytes)
    throw Error("it has {} bytes, and its .cfg needs {}", weights.size(), bytes);
}

cv::dnn::Net read_net(const NetworkSource& source) {
  if (source.darknet_config.empty()) return cv::dnn::readNetFromONNX(source.model);
  constexpr size_t kMaxWeightsMegabytes = 2048;
  const std::string weights = read_file(source.model, kMaxWeightsMegabytes);
  const std::string& config = source.darknet_config;
  cv::dnn::Net net =
      cv::dnn::readNetFromDarknet(config.data(), config.size(), weights.data(), weights.size());
  require_whole_weights(net, weights);
  return net;
}

class OpenCvNetwork : public Network {
 public:
  explicit OpenCvNetwork(const NetworkSource& source)
      : net_(read_net(source)),
        output_names_(net_.getUnconnectedOutLayersNames()),
        one_thread_(source.threads == 1) {}

  Tensors run(const Tensors& inputs) override {
    for (const Tensor& input : inputs) {
      const std::vector<int> shape(input.shape.begin(), input.shape.end());
      net_.setInput(cv::Mat(shape, CV_32F, const_cast<float*>(input.values.data())), input.name);
    }
    std::vector<cv::Mat> blobs;
    const auto forward = [&](const cv::Range& /*unused*/) { net_.forward(blobs, output_names_); };
    // OpenCV's thread count is the whole process's, but loops inside a parallel loop run serially.
    if (one_thread_) {
      cv::parallel_for_({0, 1}, forward);
    } else {
      forward({});
    }

    Tensors outputs;
    for (size_t i = 0; i < blobs.size(); ++i) {
      const cv::Mat& blob = blobs[i];
      Tensor output{output_names_[i], Shape(blob.size.p, blob.size.p + blob.dims),
                    std::vector<float>(blob.total())};
      if (!blob.empty())
        blob.convertTo(cv::Mat(blob.dims, blob.size.p, CV_32F, output.values.data()), CV_32F);
      outputs.push_back(std::move(output));
    }
    return outputs;
  }

  std::string runtime() const override { return "OpenCV " + cv::getVersionString(); }

 private:
  cv::dnn::Net net_;
  std::vector<std::string> output_names_;
  bool one_thread_;
};

}  // namespace
}  // namespace dsv::network

dsv::network::Network* dsv_open_network(const dsv::network::NetworkSource& source) {
  return new dsv::network::OpenCvNetwork(source);
}
