#pragma once

#include <sigrep/algebra/series.hpp>
#include <sigrep/core/parallel.hpp>

// The algebra on matrices with a tensor in each row, such as the result of `signatures`.
// Each function takes its shape as template arguments, or as a TensorShape.

namespace sigrep {
namespace detail {

/// A matrix argument in C order, with its shape checked. It copies only what is in another order.
template <Real T>
class InputRows {
 public:
  template <class Derived>
  InputRows(const Eigen::MatrixBase<Derived>& matrix, std::string_view name, Index rows, Index cols)
      : cols_(cols) {
    static_assert(std::same_as<typename Derived::Scalar, T>,
                  "sigrep: the arguments differ in scalar; convert one with .cast<T>()");
    require(matrix.rows() == rows && matrix.cols() == cols, name, ": expected ", rows, " rows of ",
            cols, " coefficients, got ", matrix.rows(), " rows of ", matrix.cols());
    data_ = c_order_data(matrix, copy_);
  }
  InputRows(const InputRows&) = delete;
  InputRows& operator=(const InputRows&) = delete;

  const T* operator[](Index row) const { return data_ + row * cols_; }

 private:
  RowMatrix<T> copy_;
  const T* data_;
  Index cols_;
};

/// Tensors of `size` coefficients, a row each. A backward pass reads nothing from level 0, so the
/// rows may leave it out, as the features of a network do.
template <Real T>
struct TensorRows {
  const T* data;
  Index size;
  Index first = 0;  ///< The first coefficient that a row holds: 0 or 1.

  Index width() const { return size - first; }
  const T* operator[](Index row) const { return data + row * width(); }
  const T* from_level_one(Index row) const { return (*this)[row] + 1 - first; }

  /// Writes a whole tensor, with `level_zero` if the row has none.
  void copy(Index row, T level_zero, T* out) const {
    out[0] = level_zero;
    std::copy_n((*this)[row], width(), out + first);
  }
};

/// A matrix argument as TensorRows.
template <Real T>
class InputTensors {
 public:
  template <class Derived>
  InputTensors(const Eigen::MatrixBase<Derived>& matrix, std::string_view name, Index rows,
               Index size)
      : size_(size), first_(matrix.cols() == size - 1), rows_(matrix, name, rows, size - first_) {}

  TensorRows<T> rows() const { return {rows_[0], size_, first_}; }

 private:
  Index size_;
  Index first_;
  InputRows<T> rows_;
};

/// Calls `body(row, workspace)` for each row, in parallel. Errors gain the row's number.
template <class Workspace = NoWorkspace, class Body, class... Arguments>
void for_each_row(Index rows, Index width, Execution execution, Body&& body,
                  const Arguments&... arguments) {
  const auto numbered = [&](Index row, Workspace& workspace) {
    try {
      body(row, workspace);
    } catch (const InvalidInput& error) {
      fail("row ", row, ": ", error.what());
    } catch (const Divergence& error) {
      fail<Divergence>("row ", row, ": ", error.what());
    }
  };
  parallel_chunks<Workspace>(rows, tensors_per_task(width), execution.threads, numbered,
                             arguments...);
}

template <class Function, class S, class X>
RowMatrix<typename X::Scalar> evaluate_rows(S shape, const Eigen::MatrixBase<X>& x,
                                            Execution execution) {
  using T = typename X::Scalar;
  const Index size = shape.size;
  const InputRows<T> in(x, Function::name, x.rows(), size);
  RowMatrix<T> out(x.rows(), size);
  for_each_row<SeriesEvaluator<Function, T, S>>(
      x.rows(), size, execution, [&](Index row, auto& f) { f.forward(in[row], &out(row, 0)); },
      shape);
  return out;
}

template <class Function, class S, class X, class Cotangents>
RowMatrix<typename X::Scalar> evaluate_rows_backward(
    S shape, const Eigen::MatrixBase<X>& x, const Eigen::MatrixBase<Cotangents>& cotangents,
    Execution execution) {
  using T = typename X::Scalar;
  const Index size = shape.size;
  const InputRows<T> in(x, Function::name, x.rows(), size);
  const InputRows<T> from(cotangents, "cotangents", x.rows(), size);
  RowMatrix<T> out = RowMatrix<T>::Zero(x.rows(), size);
  for_each_row<SeriesEvaluator<Function, T, S>>(
      x.rows(), size, execution,
      [&](Index row, auto& f) { f.backward(in[row], from[row], &out(row, 0)); }, shape);
  return out;
}

template <class S, class A, class B>
RowMatrix<typename A::Scalar> multiply_rows(S shape, const Eigen::MatrixBase<A>& a,
                                            const Eigen::MatrixBase<B>& b, Execution execution) {
  using T = typename A::Scalar;
  const Index size = shape.size;
  const detail::InputRows<T> left(a, "left factors", a.rows(), size);
  const detail::InputRows<T> right(b, "right factors", a.rows(), size);
  RowMatrix<T> out(a.rows(), size);
  detail::for_each_row(a.rows(), size, execution, [&](Index row, auto& /*workspace*/) {
    detail::checked_multiply(shape, left[row], right[row], &out(row, 0));
  });
  return out;
}

template <class S, class A, class B, class Cotangents>
ProductGradients<RowMatrix<typename A::Scalar>> multiply_rows_backward(
    S shape, const Eigen::MatrixBase<A>& a, const Eigen::MatrixBase<B>& b,
    const Eigen::MatrixBase<Cotangents>& cotangents, Execution execution) {
  using T = typename A::Scalar;
  const Index size = shape.size;
  const detail::InputRows<T> left(a, "left factors", a.rows(), size);
  const detail::InputRows<T> right(b, "right factors", a.rows(), size);
  const detail::InputRows<T> from(cotangents, "cotangents", a.rows(), size);
  ProductGradients<RowMatrix<T>> out{RowMatrix<T>::Zero(a.rows(), size),
                                     RowMatrix<T>::Zero(a.rows(), size)};
  detail::for_each_row(a.rows(), size, execution, [&](Index row, auto& /*workspace*/) {
    detail::checked_multiply_backward(shape, left[row], right[row], from[row], &out.left(row, 0),
                                      &out.right(row, 0));
  });
  return out;
}

}  // namespace detail

///@{
/// The tensor product of each row of `a` with the same row of `b`.
template <int Dim, int Depth, class A, class B>
auto products(const Eigen::MatrixBase<A>& a, const Eigen::MatrixBase<B>& b,
              Execution execution = {}) {
  return detail::multiply_rows(detail::Shape<Dim, Depth>(), a, b, execution);
}
template <class A, class B>
auto products(const Eigen::MatrixBase<A>& a, const Eigen::MatrixBase<B>& b, TensorShape shape,
              Execution execution = {}) {
  return detail::multiply_rows(detail::Shape<dynamic, dynamic>(shape), a, b, execution);
}
///@}

///@{
/// `product_backward` for each row.
template <int Dim, int Depth, class A, class B, class Cotangents>
auto products_backward(const Eigen::MatrixBase<A>& a, const Eigen::MatrixBase<B>& b,
                       const Eigen::MatrixBase<Cotangents>& cotangents, Execution execution = {}) {
  return detail::multiply_rows_backward(detail::Shape<Dim, Depth>(), a, b, cotangents, execution);
}
template <class A, class B, class Cotangents>
auto products_backward(const Eigen::MatrixBase<A>& a, const Eigen::MatrixBase<B>& b,
                       const Eigen::MatrixBase<Cotangents>& cotangents, TensorShape shape,
                       Execution execution = {}) {
  return detail::multiply_rows_backward(detail::Shape<dynamic, dynamic>(shape), a, b, cotangents,
                                        execution);
}
///@}

///@{
/// `exp` of each row.
template <int Dim, int Depth, class X>
auto exps(const Eigen::MatrixBase<X>& x, Execution execution = {}) {
  return detail::evaluate_rows<detail::Exponential>(detail::Shape<Dim, Depth>(), x, execution);
}
template <class X>
auto exps(const Eigen::MatrixBase<X>& x, TensorShape shape, Execution execution = {}) {
  return detail::evaluate_rows<detail::Exponential>(detail::Shape<dynamic, dynamic>(shape), x,
                                                    execution);
}
///@}

///@{
/// `exp_backward` for each row.
template <int Dim, int Depth, class X, class Cotangents>
auto exps_backward(const Eigen::MatrixBase<X>& x, const Eigen::MatrixBase<Cotangents>& cotangents,
                   Execution execution = {}) {
  return detail::evaluate_rows_backward<detail::Exponential>(detail::Shape<Dim, Depth>(), x,
                                                             cotangents, execution);
}
template <class X, class Cotangents>
auto exps_backward(const Eigen::MatrixBase<X>& x, const Eigen::MatrixBase<Cotangents>& cotangents,
                   TensorShape shape, Execution execution = {}) {
  return detail::evaluate_rows_backward<detail::Exponential>(detail::Shape<dynamic, dynamic>(shape),
                                                             x, cotangents, execution);
}
///@}

///@{
/// `log` of each row.
template <int Dim, int Depth, class X>
auto logs(const Eigen::MatrixBase<X>& x, Execution execution = {}) {
  return detail::evaluate_rows<detail::Logarithm>(detail::Shape<Dim, Depth>(), x, execution);
}
template <class X>
auto logs(const Eigen::MatrixBase<X>& x, TensorShape shape, Execution execution = {}) {
  return detail::evaluate_rows<detail::Logarithm>(detail::Shape<dynamic, dynamic>(shape), x,
                                                  execution);
}
///@}

///@{
/// `log_backward` for each row.
template <int Dim, int Depth, class X, class Cotangents>
auto logs_backward(const Eigen::MatrixBase<X>& x, const Eigen::MatrixBase<Cotangents>& cotangents,
                   Execution execution = {}) {
  return detail::evaluate_rows_backward<detail::Logarithm>(detail::Shape<Dim, Depth>(), x,
                                                           cotangents, execution);
}
template <class X, class Cotangents>
auto logs_backward(const Eigen::MatrixBase<X>& x, const Eigen::MatrixBase<Cotangents>& cotangents,
                   TensorShape shape, Execution execution = {}) {
  return detail::evaluate_rows_backward<detail::Logarithm>(detail::Shape<dynamic, dynamic>(shape),
                                                           x, cotangents, execution);
}
///@}

}  // namespace sigrep
