#pragma once

#include <sigrep/reservoir/randomized_signature.hpp>

namespace sigrep {

/// The fields V_i(x) = sigma(A_i x + b_i) written plainly, for real, complex or Jet states.
/// They model VectorFields, for `solve_cde`, `splitting_map` and `FlowFamily`.
template <class Activation = Tanh>
struct ActivatedFields {
  RowMatrix<double> matrices{};  ///< A_1 ... A_d, stacked to (d k, k).
  RowMatrix<double> biases{};    ///< The b_i, (d, k).
  Activation activation{};       ///< The sigma.

  /// The sum of V_i(x) du[i].
  template <class State, class Step>
  State operator()(const State& x, const Step& du) const {
    using Number = typename State::Scalar;
    const Index size = x.size();
    require(biases.rows() == du.size() && biases.cols() == size && matrices.cols() == size &&
                matrices.rows() == biases.size(),
            "fields: their matrices do not fit ", du.size(), " channels and ", size, " units");
    State sum = State::Zero(size);
    for (Index channel = 0; channel < du.size(); ++channel) {
      if (du[channel] == 0) continue;
      for (Index unit = 0; unit < size; ++unit) {
        const Number z = matrices.row(channel * size + unit).transpose().cwiseProduct(x).sum() +
                         biases(channel, unit);
        sum[unit] += du[channel] * detail::activate_number(activation, z);
      }
    }
    return sum;
  }
};

/// The fields of a reservoir, without its channel scales.
template <Real T, int Dim, int Size, class Activation, Coupling Kind>
ActivatedFields<Activation> fields_of(
    const RandomizedSignature<T, Dim, Size, Activation, Kind>& reservoir) {
  const ReservoirWeights<T>& weights = reservoir.weights();
  const Index size = weights.start.size();
  RowMatrix<double> matrices = RowMatrix<double>::Zero(weights.biases.size(), size);
  if constexpr (Kind == Coupling::dense) {
    matrices = weights.matrices.template cast<double>();
  } else {
    for (Index row = 0; row < matrices.rows(); ++row) {
      matrices(row, (row + size - 1) % size) = weights.matrices(row / size, row % size);
    }
  }
  return {matrices, weights.biases.template cast<double>(), reservoir.activation()};
}

}  // namespace sigrep
