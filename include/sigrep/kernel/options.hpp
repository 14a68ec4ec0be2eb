#pragma once

#include <initializer_list>
#include <optional>
#include <sigrep/core/finite.hpp>
#include <sigrep/core/parallel.hpp>
#include <sigrep/core/storage.hpp>
#include <vector>

namespace sigrep {

/// What the paths are multiplied by before a kernel sees them.
class KernelScale {
 public:
  /// Unset: kernels and Gram matrices take 1, and the statistics and models fit it to their data.
  KernelScale() = default;

  /// One factor for all channels.
  KernelScale(double factor) : factors_{factor} {}

  ///@{
  /// A factor for each channel.
  KernelScale(std::initializer_list<double> factors) : factors_(factors) {}
  KernelScale(const Vector<double>& factors) : factors_(factors.begin(), factors.end()) {}
  ///@}

  /// Whether it has a value.
  bool is_set() const { return !factors_.empty(); }

  /// The factor of each channel.
  Vector<double> factors(Index channels) const {
    const Index count = std::ssize(factors_);
    require(count <= 1 || count == channels, "scale: expected one factor, or one for each of the ",
            channels, " channels, got ", count);
    require(all_finite(factors_.data(), count), "scale: expected finite factors");
    if (count == channels) return Eigen::Map<const Vector<double>>(factors_.data(), count);
    return Vector<double>::Constant(channels, is_set() ? factors_[0] : 1);
  }

 private:
  std::vector<double> factors_;
};

/// How a signature kernel is computed.
struct KernelOptions {
  /// Bounds the error over sqrt(k(x, x) k(y, y)). It is 1e-6 for double and 1e-4 for float if
  /// unset, and rounding sets a floor.
  std::optional<double> tolerance{};
  KernelScale scale{};     ///< See KernelScale and `fit_kernel_scale`.
  bool normalise = false;  ///< Divides k(x, y) by sqrt(k(x, x) k(y, y)).
  int threads = 0;         ///< As in Execution.
};

namespace detail {

template <Real T>
double tolerance_of(const KernelOptions& options) {
  const double tolerance = options.tolerance.value_or(std::same_as<T, float> ? 1e-4 : 1e-6);
  require(is_finite(tolerance) && tolerance > 0 && tolerance < 1,
          "tolerance: expected a number between 0 and 1, got ", tolerance);
  return tolerance;
}

}  // namespace detail
}  // namespace sigrep
