#include "nn/network.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "base/error.hpp"

namespace grouser {

Network::Workspace::Workspace(const Network& network, int batch_size)
    : head_(network.head_, batch_size) {
  if (!network.branch_) return;
  branch_.emplace(*network.branch_, batch_size);
  joined_ = Batch(network.head_.inputs(), batch_size);
  branch_gradient_ = Batch(network.branch_->outputs(), batch_size);
}

Network::Network(std::optional<Mlp> branch, Mlp head)
    : branch_(std::move(branch)), head_(std::move(head)) {
  if (branch_ && branch_->outputs() > head_.inputs()) {
    throw InputError("the branch has {} outputs, but the head has only {} inputs",
                     branch_->outputs(), head_.inputs());
  }
}

int Network::inputs() const {
  return head_.inputs() + (branch_ ? branch_->inputs() - branch_->outputs() : 0);
}

std::span<float> Network::branch_parameters() {
  return branch_ ? branch_->parameters() : std::span<float>();
}

std::span<const float> Network::branch_parameters() const {
  return branch_ ? branch_->parameters() : std::span<const float>();
}

std::size_t Network::parameter_count() const {
  return branch_parameters().size() + head_parameters().size();
}

void Network::evaluate(std::span<const float> input, std::span<float> output) const noexcept {
  if (!branch_) return head_.evaluate(input, output);
  assert(std::ssize(input) >= inputs());
  std::array<float, max_layer_width> joined;
  branch_->evaluate(input, joined);
  std::copy(input.begin() + branch_->inputs(), input.begin() + inputs(),
            joined.begin() + branch_->outputs());
  head_.evaluate(joined, output);
}

const Batch& Network::forward(const Batch& input, Workspace& workspace) const {
  if (!branch_) return head_.forward(input, workspace.head_);
  assert(workspace.branch_);
  const int encoded = branch_->outputs();
  copy_rows(branch_->forward(input, *workspace.branch_), 0, workspace.joined_, 0, encoded);
  copy_rows(input, branch_->inputs(), workspace.joined_, encoded, head_.inputs() - encoded);
  return head_.forward(workspace.joined_, workspace.head_);
}

void Network::backward(const Batch& input, const Batch& output_gradient, Workspace& workspace,
                       std::span<float> gradient) const {
  if (!branch_) return head_.backward(input, output_gradient, workspace.head_, gradient);
  assert(workspace.branch_);
  const std::size_t split = branch_->parameters().size();
  head_.backward(workspace.joined_, output_gradient, workspace.head_, gradient.subspan(split),
                 &workspace.branch_gradient_);
  branch_->backward(input, workspace.branch_gradient_, *workspace.branch_, gradient.first(split));
}

}  // namespace grouser
