#pragma once

#include <cmath>
#include <sigrep/core/extent.hpp>
#include <sigrep/core/gemm.hpp>
#include <sigrep/core/random.hpp>
#include <sigrep/learn/rows.hpp>

namespace sigrep {

/// Consecutive padded rows in someone else's memory. With stride 0 one row stands for all.
template <class T>
struct RowsAt {
  T* data = nullptr;  ///< The start of row 0.
  Index stride = 0;   ///< The distance between rows.

  /// The start of a row.
  T* operator[](Index row) const { return data + row * stride; }

  /// The same rows, read-only.
  operator RowsAt<const T>() const { return {data, stride}; }
};

/// The rows of `matrix` from `first` on.
template <Real T>
RowsAt<T> rows_at(PaddedRows<T>& matrix, Index first = 0) {
  return {matrix[first], matrix.stride()};
}

/// The rows of `matrix` from `first` on, read-only.
template <Real T>
RowsAt<const T> rows_at(const PaddedRows<T>& matrix, Index first = 0) {
  return {matrix[first], matrix.stride()};
}

namespace detail {
/// Covers [0, count) with calls `body(first, Fixed<size>)`, in as few parts of up to `Most` as
/// there can be, and those nearly equal.
template <int Most, class Body>
[[gnu::always_inline]] inline void for_each_even_part(Index count, Body&& body) {
  Index parts = ceil_div(count, Most);
  for (Index first = 0, size = Most; parts > 0; --parts, first += size) {
    while ((size - 1) * parts >= count - first) --size;
    as_fixed<1, Most>(static_cast<int>(size), [&](auto fixed_part) { body(first, fixed_part); });
  }
}

/// `multiply_add` in tiles of nearly equal size. A layer's sizes are seldom multiples of a full
/// tile's, and a last tile of one row or one register would wait for its own sums.
template <Real T, class Initial, class Finish>
[[gnu::flatten]] inline void multiply_evenly(Index rows, Index cols, Index depth,
                                             BroadcastOperand<T> a, RowsAt<const T> b,
                                             Initial initial, Finish finish) {
  for_each_even_part<tile_vectors>(ceil_div(cols, lane_count<T>), [&](Index vector, auto width) {
    for_each_even_part<tile_rows>(rows, [&](Index row, auto height) {
      multiply_add_tile<static_extent<decltype(height)>, static_extent<decltype(width)>, T>(
          row, vector * lane_count<T>, depth, a, {b.data, b.stride}, initial, finish);
    });
  });
}

/// out <- start + a b, where a is `rows` by `depth` and b is `depth` by `cols`. A training tape is
/// far larger than the cache, so meanwhile it fetches `out`.
template <Real T>
[[gnu::noinline]] void affine_product(Index rows, Index cols, Index depth, BroadcastOperand<T> a,
                                      RowsAt<const T> b, RowsAt<const T> start, RowsAt<T> out) {
  const auto store = [=](Index row, Index col, Lanes<T> sum) { store_lanes(out[row] + col, sum); };
  if (rows == 1) {  // an online filter's wider tile
    return multiply_add<T>(
        fixed_size<1>, ceil_div(cols, lane_count<T>), depth, a, {b.data, b.stride},
        [=](Index /*row*/, Index col) { return load_lanes(start.data + col); }, store);
  }
  const auto load = [=](Index row, Index col) {
    __builtin_prefetch(out[row] + col);
    return load_lanes(start[row] + col);
  };
  multiply_evenly(rows, cols, depth, a, b, load, store);
}

/// out <- (a b) * out, elementwise, and fetches likewise.
template <Real T>
[[gnu::noinline]] void scale_by_product(Index rows, Index cols, Index depth, RowsAt<const T> a,
                                        RowsAt<const T> b, RowsAt<T> out) {
  const auto zero = [=](Index row, Index col) {
    __builtin_prefetch(out[row] + col);
    return Lanes<T>{};
  };
  multiply_evenly<T>(rows, cols, depth, {a.data, a.stride, 1}, b, zero,
                     [=](Index row, Index col, Lanes<T> sum) {
                       store_lanes(out[row] + col, sum * load_lanes(out[row] + col));
                     });
}
}  // namespace detail

/// The layer y = x W + b, as a place in one flat vector of parameters: a padded row of W for each
/// input, then b. The padding starts as zeros, gets no gradient and so stays zero.
class Dense {
 public:
  /// Takes its place at `size`, the length of the vector so far, and adds to it.
  /// Without a bias of its own, the layer adds what the output already holds.
  Dense(Index inputs, Index outputs, bool biased, Index& size)
      : inputs_(inputs), outputs_(outputs), biased_(biased), offset_(size) {
    size += (inputs + Index{biased}) * stride();
  }

  /// The width of x.
  Index inputs() const { return inputs_; }

  /// The width of y.
  Index outputs() const { return outputs_; }

  /// The number of weights and biases.
  Index parameter_count() const { return (inputs_ + Index{biased_}) * outputs_; }

  /// Draws W with the given standard deviation.
  template <Real T>
  void draw(T* parameters, double deviation, Random& random) const {
    const RowsAt<T> weights = in(parameters);
    for (Index row = 0; row < inputs_; ++row) {
      random.fill_normal(Eigen::Map<Eigen::VectorX<T>>(weights[row], outputs_), deviation);
    }
  }

  /// Multiplies W by `factor`. That is weight decay, which should spare the bias.
  template <Real T>
  void shrink(T* parameters, T factor) const {
    Eigen::ArrayX<T>::Map(in(parameters).data, inputs_ * stride()) *= factor;
  }

  /// Multiplies one output by `factor`.
  template <Real T>
  void scale_output(T* parameters, Index output, T factor) const {
    for (Index row = 0; row < inputs_ + Index{biased_}; ++row)
      in(parameters)[row][output] *= factor;
  }

  /// Whether W and b are all 0.
  template <Real T>
  bool is_zero(const T* parameters) const {
    const T* first = in(parameters).data;
    return std::all_of(first, first + (inputs_ + Index{biased_}) * stride(),
                       [](T x) { return x == 0; });
  }

  /// Computes `rows` rows of y.
  template <Real T>
  void forward(const T* parameters, Index rows, RowsAt<const T> x, RowsAt<T> y) const {
    const RowsAt<const T> weights = in(parameters);
    const RowsAt<const T> start = biased_ ? RowsAt<const T>{weights[inputs_], 0} : y;
    detail::affine_product<T>(rows, outputs_, inputs_, {x.data, x.stride, 1}, weights, start, y);
  }

  /// Adds x' dy to the gradient of W, and the sum of dy's rows to that of b.
  template <Real T>
  void add_gradient(Index rows, RowsAt<const T> x, RowsAt<const T> dy, T* gradient) const {
    constexpr Index block = 160;  // a panel of dy stays in the first-level cache
    constexpr T one = 1;          // the input that b multiplies
    for (Index first = 0; first < rows; first += block) {
      const auto add = [&](Index inputs, BroadcastOperand<T> transposed, RowsAt<T> sums) {
        detail::affine_product<T>(inputs, outputs_, std::min(block, rows - first), transposed,
                                  {dy[first], dy.stride}, sums, sums);
      };
      add(inputs_, {x[first], 1, x.stride}, in(gradient));
      if (biased_) add(1, {&one, 0, 0}, {in(gradient)[inputs_], 0});
    }
  }

  /// Writes W' for the first `result.width()` inputs, which backpropagation multiplies by.
  template <Real T>
  void transpose(const T* parameters, PaddedRows<T>& result) const {
    const RowsAt<const T> weights = in(parameters);
    for (Index output = 0; output < outputs_; ++output) {
      T* to = result[output];
      for (Index input = 0; input < result.width(); ++input) to[input] = weights[input][output];
    }
  }

 private:
  Index stride() const { return row_stride(outputs_); }

  template <class T>
  RowsAt<T> in(T* parameters) const {
    return {parameters + offset_, stride()};
  }

  Index inputs_;
  Index outputs_;
  bool biased_;
  Index offset_;
};

}  // namespace sigrep
