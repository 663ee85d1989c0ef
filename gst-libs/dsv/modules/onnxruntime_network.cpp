#include <fmt/format.h>
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <map>

#include "dsv/detect/network/network.h"
#include "dsv/support/error.h"
#include "dsv/support/text.h"

namespace dsv::network {
namespace {

// Calls visit(T{}) with the C++ type of a tensor's elements.
template <class Visit>
void with_type(ONNXTensorElementDataType type, const std::string& name, const Visit& visit) {
  const auto is = [&]<class T>(T zero) {
    if (type == Ort::TypeToTensorType<T>::type) visit(zero);
    return type == Ort::TypeToTensorType<T>::type;
  };
  if (!(is(float{}) || is(Ort::Float16_t{}) || is(double{}) || is(uint8_t{}) || is(int32_t{}) ||
        is(int64_t{}) || is(bool{}))) {
    throw Error("\"{}\" has elements of ONNX type {}, which dsv cannot use", name, int{type});
  }
}

void add_provider(Ort::SessionOptions& options, const std::string& wanted) {
  if (wanted == "cpu") return;
  std::vector<std::string> known;
  for (const std::string& full_name : Ort::GetAvailableProviders())
    known.push_back(lower_case(full_name.substr(0, full_name.find("ExecutionProvider"))));
  if (std::ranges::count(known, wanted) == 0) {
    throw Error("this ONNX Runtime has no provider \"{}\"; choose from: {}", wanted,
                fmt::join(known, ", "));
  }
  if (wanted == "tensorrt") {
    OrtTensorRTProviderOptionsV2* defaults = nullptr;
    Ort::ThrowOnError(Ort::GetApi().CreateTensorRTProviderOptions(&defaults));
    const std::shared_ptr<OrtTensorRTProviderOptionsV2> owner(
        defaults, Ort::GetApi().ReleaseTensorRTProviderOptions);
    options.AppendExecutionProvider_TensorRT_V2(*defaults);
  }
  // What TensorRT cannot run falls to CUDA.
  if (wanted == "cuda" || wanted == "tensorrt") {
    options.AppendExecutionProvider_CUDA({});
  } else if (wanted == "rocm") {
    options.AppendExecutionProvider_ROCM({});
  } else if (wanted == "openvino") {
    options.AppendExecutionProvider_OpenVINO_V2({});
  } else {
    options.AppendExecutionProvider(take_string(g_ascii_strup(wanted.c_str(), -1)));
  }
}

Ort::Session open_session(const NetworkSource& source) {
  // Never destroyed, since an element may outlive the statics.
  static const Ort::Env& environment = *new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "dsv");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(source.threads);
  // Between frames, the cores belong to the rest of the pipeline.
  options.AddConfigEntry("session.force_spinning_stop", "1");
  options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
  add_provider(options, source.provider);
  return {environment, source.model.c_str(), options};
}

class OrtNetwork : public Network {
 public:
  explicit OrtNetwork(const NetworkSource& source) : session_(open_session(source)) {
    for (size_t i = 0; i < session_.GetInputCount(); ++i) {
      input_types_[session_.GetInputNameAllocated(i, allocator_).get()] =
          session_.GetInputTypeInfo(i).GetTensorTypeAndShapeInfo().GetElementType();
    }
    for (size_t i = 0; i < session_.GetOutputCount(); ++i)
      output_names_.emplace_back(session_.GetOutputNameAllocated(i, allocator_).get());
  }

  Tensors run(const Tensors& inputs) override {
    std::vector<const char*> input_names;
    std::vector<Ort::Value> values;
    for (const Tensor& input : inputs) {
      input_names.push_back(input.name.c_str());
      values.push_back(to_value(input));
    }
    std::vector<const char*> output_names(output_names_.size());
    std::ranges::transform(output_names_, output_names.begin(),
                           [](const std::string& name) { return name.c_str(); });
    const std::vector<Ort::Value> results =
        session_.Run(Ort::RunOptions(), input_names.data(), values.data(), values.size(),
                     output_names.data(), output_names.size());
    Tensors outputs(results.size());
    std::ranges::transform(results, output_names_, outputs.begin(), to_tensor);
    return outputs;
  }

  std::string runtime() const override { return "ONNX Runtime " + Ort::GetVersionString(); }

 private:
  Ort::Value to_value(const Tensor& input) {
    const ONNXTensorElementDataType type = input_types_.at(input.name);
    Ort::Value value =
        Ort::Value::CreateTensor(allocator_, input.shape.data(), input.shape.size(), type);
    with_type(type, input.name, [&]<class T>(T /*zero*/) {
      std::ranges::transform(input.values, value.GetTensorMutableData<T>(),
                             [](float number) { return static_cast<T>(number); });
    });
    return value;
  }

  static Tensor to_tensor(const Ort::Value& value, const std::string& name) {
    if (!value.IsTensor()) throw Error("the output \"{}\" is not a tensor", name);
    const auto info = value.GetTensorTypeAndShapeInfo();
    Tensor tensor{name, info.GetShape(), std::vector<float>(info.GetElementCount())};
    with_type(info.GetElementType(), name, [&]<class T>(T /*zero*/) {
      const T* const first = value.GetTensorData<T>();
      std::transform(first, first + tensor.values.size(), tensor.values.begin(),
                     [](T number) { return static_cast<float>(number); });
      tensor.integers = std::is_integral_v<T>;
    });
    return tensor;
  }

  Ort::AllocatorWithDefaultOptions allocator_;
  Ort::Session session_;
  std::map<std::string, ONNXTensorElementDataType> input_types_;
  std::vector<std::string> output_names_;
};

}  // namespace
}  // namespace dsv::network

dsv::network::Network* dsv_open_network(const dsv::network::NetworkSource& source) {
  return new dsv::network::OrtNetwork(source);
}
