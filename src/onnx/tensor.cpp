#include "onnx/tensor.hpp"

namespace grouser {

Tensor::Tensor(float value) : Tensor(Constant{{}, std::vector{value}}) {}

Tensor::Tensor(Source source) : source_(std::make_shared<Source>(std::move(source))) {}

Tensor operation(std::string type, std::vector<Tensor> operands,
                 std::vector<Tensor::Attribute> attributes) {
  return Tensor(Tensor::Operation{std::move(type), std::move(operands), std::move(attributes)});
}

Tensor constant(Tensor::Integers shape, std::vector<float> values) {
  return Tensor(Tensor::Constant{std::move(shape), std::move(values)});
}

Tensor integers(Tensor::Integers values) {
  return Tensor(Tensor::Constant{{std::ssize(values)}, std::move(values)});
}

Tensor columns(const Tensor& tensor, int first, int count, int stride) {
  Tensor::Integers indices(count);
  for (int i = 0; i < count; ++i) indices[i] = first + i * stride;
  return operation("Gather", {tensor, integers(indices)}, {{"axis", 1}});
}

Tensor side_by_side(std::vector<Tensor> parts) {
  return operation("Concat", std::move(parts), {{"axis", 1}});
}

Tensor to_integers(const Tensor& tensor) {
  constexpr int int64_type = 7;  // In TensorProto.DataType.
  return operation("Cast", {tensor}, {{"to", int64_type}});
}

}  // namespace grouser
