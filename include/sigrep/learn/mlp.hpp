#pragma once

#include <cmath>
#include <sigrep/learn/dense.hpp>
#include <sigrep/learn/nonlinearity.hpp>
#include <vector>

namespace sigrep {

/// The sizes of a feed-forward network.
struct MlpShape {
  Index state = 0;    ///< The leading inputs, which get a gradient.
  Index extras = 0;   ///< Further inputs, which are data.
  Index hidden = 0;   ///< The width of each hidden layer.
  Index layers = 0;   ///< The number of hidden layers; 0 gives an affine map.
  Index outputs = 0;  ///< The width of the result.
  Nonlinearity nonlinearity = Nonlinearity::silu;  ///< Of the hidden layers.
  bool shifted = false;  ///< Whether the caller supplies the first layer's bias, row by row.
};

/// What the calls of a network leave for its backward pass, a row per call.
template <Real T>
struct MlpTape {
  /// The input, then each layer's output. For a shifted network, write the biases to values[1].
  std::vector<PaddedRows<T>> values;

  /// Beside each hidden value its slope, which the backward pass turns into the derivative of the
  /// loss by the layer's sum. The caller writes the last, and reads the state's from the first.
  std::vector<PaddedRows<T>> deltas;

  /// Makes room for `rows` calls.
  void grow(Index rows) {
    for (PaddedRows<T>& matrix : values) matrix.grow(rows);
    for (PaddedRows<T>& matrix : deltas) matrix.grow(rows);
  }
};

/// The transposed weights of each layer of a network.
template <Real T>
using MlpTransposes = std::vector<PaddedRows<T>>;

/// A feed-forward network, as a place in one flat vector of parameters. It holds no state.
class Mlp {
 public:
  /// Takes its place at `size`, the length of the vector so far, and adds to it.
  Mlp(const MlpShape& shape, Index& size) : shape_(shape) {
    for (Index layer = 0; layer <= shape.layers; ++layer) {
      layers_.emplace_back(layer == 0 ? shape.state + shape.extras : shape.hidden,
                           layer == shape.layers ? shape.outputs : shape.hidden,
                           layer > 0 || !shape.shifted, size);
    }
  }

  /// The sizes.
  const MlpShape& shape() const { return shape_; }

  /// The number of weights and biases.
  Index parameter_count() const {
    Index count = 0;
    for (const Dense& layer : layers_) count += layer.parameter_count();
    return count;
  }

  /// Draws weights of variance 1 / inputs; those of the last layer are scaled by `last_gain`.
  template <Real T>
  void draw(T* parameters, double last_gain, Random& random) const {
    for (const Dense& layer : layers_) {
      const double gain = &layer == &layers_.back() ? last_gain : 1;
      const auto inputs = static_cast<double>(std::max<Index>(layer.inputs(), 1));
      layer.draw(parameters, gain / std::sqrt(inputs), random);
    }
  }

  /// Multiplies the weights, but not the biases, by `factor`.
  template <Real T>
  void shrink(T* parameters, T factor) const {
    for (const Dense& layer : layers_) layer.shrink(parameters, factor);
  }

  /// The layer that gives the outputs.
  const Dense& last_layer() const { return layers_.back(); }

  /// A tape with room for `rows` calls.
  template <Real T>
  MlpTape<T> make_tape(Index rows = 0) const {
    MlpTape<T> tape;
    tape.values.emplace_back(layers_[0].inputs(), rows);
    tape.deltas.emplace_back(shape_.state, rows);
    for (const Dense& layer : layers_) {
      tape.values.emplace_back(layer.outputs(), rows);
      tape.deltas.emplace_back(layer.outputs(), rows);
    }
    return tape;
  }

  /// Brings the transposed weights up to date.
  template <Real T>
  void transpose(const T* parameters, MlpTransposes<T>& transposes) const {
    for (std::size_t at = 0; at < layers_.size(); ++at) {
      const Dense& layer = layers_[at];
      if (at == transposes.size()) {
        transposes.emplace_back(at == 0 ? shape_.state : layer.inputs(), layer.outputs());
      }
      layer.transpose(parameters, transposes[at]);
    }
  }

  /// Runs the calls [first, first + rows), whose inputs are on the tape. It does not allocate.
  template <Real T>
  void forward(const T* parameters, MlpTape<T>& tape, Index first, Index rows,
               Dropout dropout = {}) const {
    for (std::size_t at = 0; at < layers_.size(); ++at) {
      const RowsAt<T> values = rows_at(tape.values[at + 1], first);
      layers_[at].forward<T>(parameters, rows, rows_at(tape.values[at], first), values);
      if (at + 1 == layers_.size()) break;
      const RowsAt<T> slopes = rows_at(tape.deltas[at + 1], first);
      if (shape_.nonlinearity == Nonlinearity::silu) {
        detail::activate<Nonlinearity::silu>(rows, shape_.hidden, values, slopes);
      } else {
        detail::activate<Nonlinearity::tanh>(rows, shape_.hidden, values, slopes);
      }
      if (dropout.rate > 0) detail::drop_units(rows, shape_.hidden, values, slopes, dropout);
      ++dropout.key;
    }
  }

  /// Carries the last deltas of these calls back to the first, to which it adds.
  template <Real T>
  void backward(const MlpTransposes<T>& transposes, MlpTape<T>& tape, Index first,
                Index rows) const {
    for (std::size_t at = layers_.size() - 1; at > 0; --at) {
      detail::scale_by_product<T>(rows, shape_.hidden, layers_[at].outputs(),
                                  rows_at(tape.deltas[at + 1], first), rows_at(transposes[at]),
                                  rows_at(tape.deltas[at], first));
    }
    const RowsAt<T> state = rows_at(tape.deltas[0], first);
    detail::affine_product<T>(rows, shape_.state, layers_[0].outputs(),
                              {tape.deltas[1][first], tape.deltas[1].stride(), 1},
                              rows_at(transposes[0]), state, state);
  }

  /// After `backward`, adds these calls' gradient. Many calls at once make a faster product.
  template <Real T>
  void add_gradient(const MlpTape<T>& tape, Index first, Index rows, T* gradient) const {
    for (std::size_t at = 0; at < layers_.size(); ++at) {
      layers_[at].add_gradient<T>(rows, rows_at(tape.values[at], first),
                                  rows_at(tape.deltas[at + 1], first), gradient);
    }
  }

 private:
  MlpShape shape_;
  std::vector<Dense> layers_;
};

}  // namespace sigrep
