#pragma once

#include <optional>
#include <span>

#include "nn/mlp.hpp"

namespace grouser {

/// What a policy file stores. An optional branch reads the first inputs; the head reads the
/// branch's outputs followed by the remaining inputs.
class Network {
 public:
  class Workspace {
   public:
    Workspace(const Network& network, int batch_size);

   private:
    friend Network;
    std::optional<Mlp::Workspace> branch_;
    Mlp::Workspace head_;
    Batch joined_;
    Batch branch_gradient_;
  };

  /// Throws InputError if the head has fewer inputs than the branch has outputs.
  Network(std::optional<Mlp> branch, Mlp head);

  [[nodiscard]] int inputs() const;
  [[nodiscard]] int outputs() const { return head_.outputs(); }
  [[nodiscard]] const std::optional<Mlp>& branch() const { return branch_; }
  [[nodiscard]] const Mlp& head() const { return head_; }

  /// Empty without a branch.
  std::span<float> branch_parameters();
  [[nodiscard]] std::span<const float> branch_parameters() const;
  std::span<float> head_parameters() { return head_.parameters(); }
  [[nodiscard]] std::span<const float> head_parameters() const { return head_.parameters(); }
  [[nodiscard]] std::size_t parameter_count() const;

  /// One sample. Real-time safe. Reads the first `inputs()` values and writes `outputs()`.
  void evaluate(std::span<const float> input, std::span<float> output) const noexcept;

  /// Reads the first `inputs()` rows. The result lives in `workspace` until its next use.
  const Batch& forward(const Batch& input, Workspace& workspace) const;

  /// As `Mlp::backward`. `gradient` holds the branch's part and then the head's.
  void backward(const Batch& input, const Batch& output_gradient, Workspace& workspace,
                std::span<float> gradient) const;

 private:
  std::optional<Mlp> branch_;
  Mlp head_;
};

}  // namespace grouser
