#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <sigrep/core/error.hpp>
#include <sigrep/core/random.hpp>
#include <sigrep/learn/product.hpp>
#include <type_traits>

namespace sigrep {

namespace detail {
inline Index jl_bound(Index points, double distortion, double failure) {
  require(points >= 2, "points: expected 2 or more, got ", points);
  require(distortion >= 1e-6 && distortion < 1, "distortion: expected a number in [1e-6, 1), got ",
          distortion);
  const auto count = static_cast<double>(points);
  const double log_events =
      failure > 0 ? std::log(count * (count - 1)) - std::log(failure) : 2 * std::log(count);
  return static_cast<Index>(
      std::ceil(12 * log_events / (distortion * distortion * (3 - 2 * distortion))));
}
}  // namespace detail

/// The Johnson-Lindenstrauss dimension 24 ln N / (3 e^2 - 2 e^3): at this size *some* linear map
/// keeps all squared distances among N points within a factor 1 +- e.
inline Index jl_dimension(Index points, double distortion) {
  return detail::jl_bound(points, distortion, 0);
}

/// The size 12 ln(N (N - 1) / failure) / (3 e^2 - 2 e^3), at which a drawn JlMap does so with
/// probability at least 1 - failure.
inline Index jl_dimension(Index points, double distortion, double failure) {
  require(failure > 0 && failure < 1, "failure: expected a probability in (0, 1), got ", failure);
  return detail::jl_bound(points, distortion, failure);
}

/// A Johnson-Lindenstrauss map f from R^n to R^k, with N(0, 1/k) entries. Copies share the matrix.
template <Real T = double>
class JlMap {
 public:
  /// Draws the map from n = `from` to k = `to` dimensions.
  JlMap(Index from, Index to, std::uint64_t seed) {
    require(from >= 1 && to >= 1, "JL map: expected sizes of 1 or more, got ", from, " and ", to);
    RowMatrix<T> transposed(from, to);
    Random(seed).fill_normal(transposed, 1 / std::sqrt(static_cast<double>(to)));
    transposed_ = std::make_shared<const RowMatrix<T>>(std::move(transposed));
  }

  /// The k x n matrix.
  auto matrix() const { return transposed_->transpose(); }

  /// f(v).
  Vector<T> operator()(const Eigen::Ref<const Vector<T>>& v) const {
    check_size(v.size(), matrix().cols());
    return matrix() * v;
  }

  /// The adjoint f*(y), for which <f(v), y> = <v, f*(y)>.
  Vector<T> adjoint(const Eigen::Ref<const Vector<T>>& y) const {
    check_size(y.size(), matrix().rows());
    return *transposed_ * y;
  }

  /// f of each row.
  template <class Rows>
  RowMatrix<T> apply_to_rows(const Eigen::MatrixBase<Rows>& rows, Execution execution = {}) const {
    check_size(rows.cols(), matrix().cols());
    return detail::product<T>(rows.eval(), *transposed_, execution.threads);
  }

  /// Lists the stored state (see HasFields). Write to a field only inside `visit`.
  static void visit_fields(auto& self, auto&& visit) {
    if constexpr (std::is_const_v<std::remove_reference_t<decltype(self)>>) {
      visit("adjoint", *self.transposed_);
    } else {
      const auto own = std::make_shared<RowMatrix<T>>(*self.transposed_);
      visit("adjoint", *own);
      self.transposed_ = own;
    }
  }

 private:
  static void check_size(Index given, Index expected) {
    require(given == expected, "JL map: expected ", expected, " entries, got ", given);
  }

  std::shared_ptr<const RowMatrix<T>> transposed_;
};

}  // namespace sigrep
