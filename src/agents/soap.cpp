#include "agents/soap.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cassert>

namespace grouser {
namespace {

constexpr float covariance_decay = 0.99;

using Matrix = Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
using Column = Eigen::Map<Eigen::VectorXf>;

Batch room_for(std::size_t floats) {
  return {1, static_cast<int>(floats / batch_multiple + 1) * batch_multiple};
}

/// The outputs or the inputs of a layer.
struct Side {
  Side(float* from, int size)
      : covariance(from, size, size), axes(from + size * size, size, size) {}

  [[nodiscard]] float* end() { return axes.data() + axes.size(); }

  /// One step of orthogonal iteration. It keeps each axis's place and sign, so that Adam's moments
  /// still belong to it.
  void turn(float* scratch) {
    constexpr float shift = 1e-5;  // Keeps an axis that no gradient has a part along.
    Matrix next(scratch, axes.rows(), axes.cols());
    next.noalias() = axes * covariance;
    next = next / (covariance.trace() + 1e-30F) + shift * axes;
    for (Eigen::Index i = 0; i < axes.rows(); ++i) {
      // Gram and Schmidt's method needs two passes to be exact.
      for (int pass = 0; pass < 2; ++pass) {
        Column shares(scratch + next.size(), i);
        shares = axes.topRows(i).lazyProduct(next.row(i).transpose());
        for (Eigen::Index j = 0; j < i; ++j) next.row(i) -= shares[j] * axes.row(j);
      }
      axes.row(i) = next.row(i) / next.row(i).norm();
    }
  }

  Matrix covariance;
  Matrix axes;  ///< One in each row.
};

}  // namespace

Soap::Soap(const Mlp& network, int extras, const SoapSettings& settings)
    : settings_(settings),
      adam_(network.parameters().size() + extras, settings.max_gradient_norm, settings.decays),
      turned_(room_for(network.parameters().size() + extras)),
      change_(room_for(network.parameters().size())) {
  int parameters = 0;
  int widest = 0;
  for (int index = 0; index < network.layer_count(); ++index) {
    const Dense dense = network.layer(index);
    const int rows = dense.outputs;
    const int columns = dense.inputs + 1;
    layers_.push_back({rows, columns, parameters, static_cast<int>(side_floats_)});
    parameters += rows * columns;
    side_floats_ += 2 * (rows * rows + columns * columns);
    widest = std::max({widest, rows, columns});
  }
  sides_ = room_for(side_floats_);
  scratch_ = room_for(2 * widest * widest);
  for (const Layer& layer : layers_) {
    Side outputs(sides_.row(0) + layer.first_side, layer.rows);
    outputs.axes.setIdentity();
    Side(outputs.end(), layer.columns).axes.setIdentity();
  }
}

void Soap::step(std::span<float> weights, std::span<float> extras, std::span<const float> gradient,
                float learning_rate) {
  assert(gradient.size() == weights.size() + extras.size());
  for (const Layer& layer : layers_) take_gradient(layer, gradient);
  std::ranges::copy(gradient.last(extras.size()), turned_.row(0) + weights.size());
  const std::span<float> change(change_.row(0), weights.size());
  std::ranges::fill(change, 0.F);
  adam_.step({change, extras}, {turned_.row(0), gradient.size()}, learning_rate);
  for (const Layer& layer : layers_) give_change(layer, weights, learning_rate);
}

void Soap::take_gradient(const Layer& layer, std::span<const float> gradient) {
  const auto [rows, columns, first, first_side] = layer;
  Side outputs(sides_.row(0) + first_side, rows);
  Side inputs(outputs.end(), columns);
  Matrix whole(scratch_.row(0), rows, columns);
  for (int row = 0; row < rows; ++row) {
    std::copy_n(&gradient[first + row * (columns - 1)], columns - 1, &whole(row, 0));
    whole(row, columns - 1) = gradient[first + rows * (columns - 1) + row];
  }
  Matrix half(whole.data() + whole.size(), rows, columns);
  half.noalias() = outputs.axes * whole;
  Matrix(turned_.row(0) + first, rows, columns).noalias() = half * inputs.axes.transpose();
  outputs.covariance *= covariance_decay;
  outputs.covariance.noalias() += whole * whole.transpose();
  inputs.covariance *= covariance_decay;
  inputs.covariance.noalias() += whole.transpose() * whole;
}

void Soap::give_change(const Layer& layer, std::span<float> weights, float learning_rate) {
  const auto [rows, columns, first, first_side] = layer;
  Side outputs(sides_.row(0) + first_side, rows);
  Side inputs(outputs.end(), columns);
  Matrix whole(change_.row(0) + first, rows, columns);
  Matrix half(scratch_.row(0), rows, columns);
  half.noalias() = outputs.axes.transpose() * whole;
  whole.noalias() = half * inputs.axes;
  Matrix factors(&weights[first], rows, columns - 1);
  factors *= 1 - settings_.weight_decay * learning_rate;
  factors += whole.leftCols(columns - 1);
  Column(factors.data() + factors.size(), rows) += whole.col(columns - 1);
  if (settings_.steps_per_turn > 0 && adam_.steps() % settings_.steps_per_turn == 0) {
    outputs.turn(scratch_.row(0));
    inputs.turn(scratch_.row(0));
  }
}

}  // namespace grouser
