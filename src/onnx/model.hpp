#pragma once

#include <map>

#include "onnx/tensor.hpp"

namespace grouser {

/// A graph of floats, in ONNX's operator set 13.
struct Model {
  /// An input or an output, with any number of rows.
  struct Port {
    std::string name;
    int columns;
    std::string meaning;
    Tensor value;
  };

  std::string name;
  std::string description;
  std::map<std::string, std::string> metadata;
  std::vector<Port> inputs;
  std::vector<Port> outputs;

  Tensor add_input(const std::string& port, int columns, const std::string& meaning) {
    inputs.push_back({port, columns, meaning, Tensor(Tensor::Input{port})});
    return inputs.back().value;
  }

  /// The bytes of its file.
  [[nodiscard]] std::string serialise() const;
};

}  // namespace grouser
