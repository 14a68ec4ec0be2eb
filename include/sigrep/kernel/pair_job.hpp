#pragma once

#include <functional>
#include <limits>
#include <sigrep/kernel/options.hpp>
#include <sigrep/signature/paths.hpp>

// Every public function of this folder is a weighted sum of kernels over pairs of paths.

namespace sigrep::detail {

/// Which pairs (i, j) of two batches count. All but the first need batches of one size.
enum class Pairing { all, lower_triangle, below_diagonal, matched };

constexpr bool is_paired(Pairing pairing, Index i, Index j) {
  if (pairing == Pairing::matched) return i == j;
  return pairing == Pairing::all || j < i || (j == i && pairing == Pairing::lower_triangle);
}

/// A batch, and what messages call it.
template <Real T>
struct NamedPaths {
  Paths<T> paths;
  std::string label;
  std::function<std::string(Index)> own_name{};  // in place of label[path]

  std::string name(Index path) const {
    return own_name ? own_name(path) : concat(label, '[', path, ']');
  }

  /// Throws InvalidInput at the first NaN or infinity.
  void require_finite() const {
    for (Index path = 0; path < paths.size(); ++path) {
      const auto [data, count] = paths[path];
      if (all_finite(data, count * paths.dim())) continue;
      require_finite_path(PathView<T>(data, count, paths.dim()), name(path));
    }
  }
};

template <PathBatch Batch>
NamedPaths<BatchScalar<Batch>> named(const Batch& batch, const char* label) {
  return {paths_of(batch), label};
}

template <class Derived>
NamedPaths<typename Derived::Scalar> named(const SinglePath<Derived>& one, const char* label) {
  return {paths_of(one), label, [label](Index /*path*/) { return label; }};
}

template <Real T>
void require_same_channels(const NamedPaths<T>& x, const NamedPaths<T>& y) {
  require(y.paths.dim() == x.paths.dim(), y.label, ": expected the ", x.paths.dim(),
          " channels of ", x.label, ", got ", y.paths.dim());
}

/// With a triangle, `x` and `y` are one batch, and a pair may come as (j, i).
template <Real T>
struct PairJob {
  const NamedPaths<T>& x;
  const NamedPaths<T>& y;
  Pairing pairing = Pairing::all;
  std::function<void(Index, Index, T)> store{};  // is given each value, on any thread
  std::function<double(Index, Index)> weight{};
  bool gradients = false;
  double greatest_fall = std::numeric_limits<double>::max();  // see Solution; a greater one fails

  [[noreturn]] void fail_too_large(Index i, Index j) const {
    fail<Divergence>(
        "the signature kernel of ", x.name(i), " and ", y.name(j),
        " overflows or is lost to rounding: shrink the paths with the option scale, which "
        "fit_kernel_scale can choose",
        std::same_as<T, float> ? ", or compute in double" : "");
  }
};

/// The sums of weight * kernel over the pairs of each path, and the gradients of their total with
/// a row per point. Each is empty unless the job has weights, or asks for gradients.
template <Real T>
struct PairSums {
  Vector<double> x{}, y{};
  RowMatrix<T> x_gradient{}, y_gradient{};
};

}  // namespace sigrep::detail
