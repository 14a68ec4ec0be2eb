#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <sigrep/kernel/any_kernel.hpp>

namespace sigrep {

/// What `fit_kernel_scale` aims at.
struct KernelScaleOptions {
  /// The most that k(x, x) may be on average. More gives the high levels more weight, which tells
  /// laws apart better; less gives smoother functions, which are learnt from fewer paths.
  double mean_square = 1000;
  int threads = 0;  ///< As in Execution.
};

namespace detail {

/// The size of channels that never move: the variance of their levels, or else their square.
template <Real T>
Eigen::ArrayXd level_squares(const Paths<T>& paths) {
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(paths.dim()), scatter = mean;
  double count = 0;
  for (Index path = 0; path < paths.size(); ++path) {
    if (paths[path].count == 0) continue;
    const Eigen::ArrayXd gap =
        Eigen::Map<const Vector<T>>(paths[path].data, paths.dim()).template cast<double>().array() -
        mean;
    mean += gap / ++count;
    scatter += gap.square() * (1 - 1 / count);
  }
  return (scatter > 0).select(scatter / count, mean.square());
}

/// Factors that give the channels equal sizes, and the paths a root mean square distance of 1 from
/// their starts. A size counts the quadratic variation too, or noise would crowd out the rest.
template <Real T>
Vector<double> balancing_factors(const NamedPaths<T>& x) {
  const int dim = x.paths.dim();
  Eigen::ArrayXd distances = Eigen::ArrayXd::Zero(dim), variations = distances;
  for (Index path = 0; path < x.paths.size(); ++path) {
    const auto [data, count] = x.paths[path];
    const auto point = [&, first = data](Index at) {
      return Eigen::Map<const Vector<T>>(first + at * dim, dim).template cast<double>().array();
    };
    for (Index at = 1; at < count; ++at) {
      distances += (point(at) - point(0)).square() / static_cast<double>(x.paths.steps());
      variations += (point(at) - point(at - 1)).square() / static_cast<double>(x.paths.size());
    }
  }
  const Eigen::ArrayXd squares =
      (variations > 0).select(distances + variations, level_squares(x.paths));
  require(all_finite(squares.data(), dim), x.label, ": the squares of its values overflow");
  const Eigen::ArrayXd weights = (squares > 0).select(1 / squares, 1);
  const double spread = (weights * distances).sum();
  return (weights / (spread > 0 ? spread : 1)).sqrt();
}

template <Real T>
Vector<double> fitted_factors(const NamedPaths<T>& x, KernelScaleOptions options,
                              const AnyKernel<T>& kernel) {
  require(is_finite(options.mean_square) && options.mean_square > 1,
          "mean_square: expected a number above 1, got ", options.mean_square);
  x.require_finite();
  const Vector<double> balanced = balancing_factors(x);
  const auto factors = [&](int rung) -> Vector<double> {
    return balanced * std::pow(std::numbers::sqrt2, rung);
  };
  const auto fits = [&](int rung) {
    const auto share = [&](Index, Index) { return 1 / static_cast<double>(x.paths.size()); };
    const KernelOptions rough{
        .tolerance = 0.05, .scale = factors(rung), .threads = options.threads};
    // Rounding grows with the square of k's fall on a path that retraces itself. This leaves room
    // for paths of twice the size.
    const double fall = std::pow(std::numeric_limits<T>::epsilon(), -1.0 / 8);
    try {
      return kernel.run({x, x, Pairing::matched, {}, share, false, fall}, rough).x.sum() <=
             options.mean_square;
    } catch (const Divergence&) {
      return false;
    }
  };
  // A bounded static kernel on short paths fits at any scale, so the ladder ends at a distance
  // of 4.
  constexpr int top = 4, bottom = -64;
  int rung = 0;
  while (!fits(rung)) {
    if (--rung < bottom) fail<Divergence>(x.label, ": no scale brings the kernel into range");
  }
  while (rung >= 0 && rung < top && fits(rung + 1)) ++rung;
  return factors(rung);
}

/// The options, with a scale fitted to `x` if they have none.
template <Real T>
KernelOptions with_scale(KernelOptions options, const NamedPaths<T>& x, const AnyKernel<T>& kernel,
                         double mean_square = KernelScaleOptions().mean_square) {
  if (options.scale.is_set()) return options;
  options.scale = fitted_factors(x, {mean_square, options.threads}, kernel);
  return options;
}

}  // namespace detail

/// A factor for each channel, for `KernelOptions::scale`, that makes results independent of units.
/// The channels get equal sizes, and all grow or shrink by powers of sqrt(2) to the largest scale
/// that `mean_square` allows.
template <PathBatch Xs>
Vector<double> fit_kernel_scale(const Xs& xs, KernelScaleOptions options = {},
                                const detail::KernelFor<Xs>& kernel = {}) {
  return detail::fitted_factors(detail::named(xs, "xs"), options, kernel);
}

}  // namespace sigrep
