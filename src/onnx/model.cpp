#include "onnx/model.hpp"

#include <onnx/onnx_pb.h>

namespace grouser {
namespace {

constexpr int operator_set = 13;
constexpr int ir_version = 7;  // The one that came with that set.

void describe(const Model::Port& port, onnx::ValueInfoProto& info) {
  info.set_name(port.name);
  info.set_doc_string(port.meaning);
  auto& type = *info.mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx::TensorProto::FLOAT);
  type.mutable_shape()->add_dim()->set_dim_param("robots");
  type.mutable_shape()->add_dim()->set_dim_value(port.columns);
}

void describe(const Tensor::Attribute& attribute, onnx::AttributeProto& proto) {
  proto.set_name(attribute.name);
  if (const auto* integer = std::get_if<std::int64_t>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::INT);
    proto.set_i(*integer);
  } else if (const auto* number = std::get_if<float>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::FLOAT);
    proto.set_f(*number);
  } else {
    proto.set_type(onnx::AttributeProto::INTS);
    for (const auto value : std::get<Tensor::Integers>(attribute.value)) proto.add_ints(value);
  }
}

/// Adds tensors to a graph, each once and after its operands.
class GraphWriter {
 public:
  explicit GraphWriter(onnx::GraphProto& graph) : graph_(graph) {}

  std::string name_of(const Tensor& tensor) {
    std::string& name = names_[&tensor.source()];
    if (name.empty())
      name = std::visit([&](const auto& source) { return add(source); }, tensor.source());
    return name;
  }

  void add_node(const Tensor::Operation& operation, const std::string& output) {
    std::vector<std::string> operands;
    operands.reserve(operation.operands.size());
    for (const Tensor& operand : operation.operands) operands.push_back(name_of(operand));
    onnx::NodeProto& node = *graph_.add_node();
    node.set_op_type(operation.type);
    node.add_output(output);
    for (const std::string& operand : operands) node.add_input(operand);
    for (const auto& attribute : operation.attributes) describe(attribute, *node.add_attribute());
  }

 private:
  static std::string add(const Tensor::Input& input) { return input.name; }

  std::string add(const Tensor::Operation& operation) {
    std::string name = operation.type + "_" + std::to_string(operations_++);
    add_node(operation, name);
    return name;
  }

  std::string add(const Tensor::Constant& constant) {
    const auto [entry, is_new] =
        constants_.emplace(constant, "constant_" + std::to_string(constants_.size()));
    if (!is_new) return entry->second;
    onnx::TensorProto& proto = *graph_.add_initializer();
    proto.set_name(entry->second);
    for (const auto size : constant.shape) proto.add_dims(size);
    if (const auto* numbers = std::get_if<std::vector<float>>(&constant.values)) {
      proto.set_data_type(onnx::TensorProto::FLOAT);
      for (const float value : *numbers) proto.add_float_data(value);
    } else {
      proto.set_data_type(onnx::TensorProto::INT64);
      for (const auto value : std::get<Tensor::Integers>(constant.values))
        proto.add_int64_data(value);
    }
    return entry->second;
  }

  onnx::GraphProto& graph_;
  std::map<const Tensor::Source*, std::string> names_;
  std::map<Tensor::Constant, std::string> constants_;
  int operations_ = 0;
};

}  // namespace

std::string Model::serialise() const {
  onnx::ModelProto model;
  model.set_ir_version(ir_version);
  model.add_opset_import()->set_version(operator_set);
  model.set_producer_name("grouser");
  model.set_doc_string(description);
  for (const auto& [key, value] : metadata) {
    onnx::StringStringEntryProto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }

  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name(name);
  GraphWriter writer(graph);
  for (const Port& port : inputs) describe(port, *graph.add_input());
  for (const Port& port : outputs) {
    writer.add_node({"Identity", {port.value}}, port.name);
    describe(port, *graph.add_output());
  }
  return model.SerializeAsString();
}

}  // namespace grouser
