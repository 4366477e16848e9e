// A lane type that records its arithmetic as ONNX operators, so that the formulas which run on
// floats and on registers also write themselves into a graph.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace grouser {

/// Unless said, it has a row for each robot. Shapes broadcast as in NumPy.
class Tensor {
 public:
  using Integers = std::vector<std::int64_t>;
  struct Attribute {
    std::string name;
    std::variant<std::int64_t, float, Integers> value;
  };

  struct Input {
    std::string name;
  };
  struct Constant {
    Integers shape;
    std::variant<std::vector<float>, Integers> values;

    auto operator<=>(const Constant&) const = default;
  };
  struct Operation {
    std::string type;
    std::vector<Tensor> operands;
    std::vector<Attribute> attributes = {};
  };
  using Source = std::variant<Input, Constant, Operation>;

  Tensor(float value = 0);
  explicit Tensor(Source source);

  /// Copies of a tensor share it.
  [[nodiscard]] const Source& source() const { return *source_; }

 private:
  std::shared_ptr<const Source> source_;
};

Tensor operation(std::string type, std::vector<Tensor> operands,
                 std::vector<Tensor::Attribute> attributes = {});
Tensor constant(Tensor::Integers shape, std::vector<float> values);
Tensor integers(Tensor::Integers values);

/// `count` columns, `stride` apart.
Tensor columns(const Tensor& tensor, int first, int count = 1, int stride = 1);
Tensor side_by_side(std::vector<Tensor> parts);
Tensor to_integers(const Tensor& tensor);

inline Tensor operator+(const Tensor& a, const Tensor& b) { return operation("Add", {a, b}); }
inline Tensor operator-(const Tensor& a, const Tensor& b) { return operation("Sub", {a, b}); }
inline Tensor operator*(const Tensor& a, const Tensor& b) { return operation("Mul", {a, b}); }
inline Tensor operator/(const Tensor& a, const Tensor& b) { return operation("Div", {a, b}); }
inline Tensor operator<(const Tensor& a, const Tensor& b) { return operation("Less", {a, b}); }
inline Tensor operator-(const Tensor& a) { return operation("Neg", {a}); }
inline Tensor min(const Tensor& a, const Tensor& b) { return operation("Min", {a, b}); }
inline Tensor max(const Tensor& a, const Tensor& b) { return operation("Max", {a, b}); }
inline Tensor abs(const Tensor& a) { return operation("Abs", {a}); }
inline Tensor sqrt(const Tensor& a) { return operation("Sqrt", {a}); }
inline Tensor rint(const Tensor& a) { return operation("Round", {a}); }
inline Tensor select(const Tensor& mask, const Tensor& yes, const Tensor& no) {
  return operation("Where", {mask, yes, no});
}

}  // namespace grouser
