#pragma once

#include <cmath>
#include <numbers>
#include <sigrep/kernel/any_kernel.hpp>

namespace sigrep {
namespace detail {

/// Each channel's root mean square distance from its path's start.
template <Real T>
Vector<double> channel_reaches(const Paths<T>& paths) {
  Vector<double> squares = Vector<double>::Zero(paths.dim());
  for (Index path = 0; path < paths.size(); ++path) {
    const auto [data, count] = paths[path];
    for (Index i = paths.dim(); i < count * paths.dim(); ++i) {
      const double gap = double{data[i]} - double{data[i % paths.dim()]};
      squares[i % paths.dim()] += gap * gap / static_cast<double>(paths.steps());
    }
  }
  return squares.cwiseSqrt();
}

template <Real T>
Vector<double> fitted_factors(const NamedPaths<T>& x, int threads, const AnyKernel<T>& kernel) {
  // Beyond this the high levels dominate, and each path is nearly orthogonal to all others.
  constexpr double largest_mean_square = 8;
  x.require_finite();
  const Vector<double> reaches = channel_reaches(x.paths);
  require(all_finite(reaches.data(), reaches.size()), x.label, ": the values' squares overflow");
  const double moving = std::max(1.0, static_cast<double>((reaches.array() > 0).count()));
  Vector<double> factors = (reaches.array() > 0).select(1 / reaches.array(), 1) / std::sqrt(moving);
  const auto mean = [&](Index /*i*/, Index /*j*/) {
    return 1 / static_cast<double>(x.paths.size());
  };
  for (int attempt = 0; attempt < 64; ++attempt, factors /= std::numbers::sqrt2) {
    try {
      const KernelOptions rough{.tolerance = 1e-2, .scale = factors, .threads = threads};
      if (kernel.run({x, x, Pairing::matched, {}, mean}, rough).x.sum() <= largest_mean_square)
        return factors;
    } catch (const Divergence&) {  // NOLINT(bugprone-empty-catch): far too large, so go on
    }
  }
  fail<Divergence>(x.label, ": no scale brings the kernel into range; check the static kernel");
}

/// The options, with a scale fitted to `x` if they have none.
template <Real T>
KernelOptions with_scale(KernelOptions options, const NamedPaths<T>& x,
                         const AnyKernel<T>& kernel) {
  if (!options.scale.is_set()) options.scale = fitted_factors(x, options.threads, kernel);
  return options;
}

}  // namespace detail

/// A factor for each channel, for `KernelOptions::scale`, that makes results independent of units.
/// The channels get equal shares of a root mean square distance of 1 from the start, and all shrink
/// by powers of sqrt(2) until k(x, x) is at most 8 on average.
template <PathBatch Xs>
Vector<double> fit_kernel_scale(const Xs& xs, Execution execution = {},
                                const detail::KernelFor<Xs>& kernel = {}) {
  return detail::fitted_factors(detail::named(xs, "xs"), execution.threads, kernel);
}

}  // namespace sigrep
