#pragma once

#include <cmath>
#include <sigrep/kernel/graded_series.hpp>
#include <sigrep/kernel/sweep_pairs.hpp>
#include <sigrep/learn/product.hpp>
#include <sigrep/signature/backward.hpp>
#include <sigrep/signature/signature.hpp>

namespace sigrep {

/// The kernel of the signatures up to a depth. It is exact, and takes no tolerance.
template <class Static = LinearKernel>
struct Truncated {
  int depth = 0;    ///< From 1 to 32.
  Static kernel{};  ///< The static kernel.
};

///@{
/// `Truncated{4}` and `Truncated{4, GaussianKernel{}}`.
Truncated(int) -> Truncated<>;
template <class Static>
Truncated(int, Static) -> Truncated<Static>;
///@}

namespace detail {

/// Whether signatures and a product take fewer operations than sweeps, and at most 1 GB.
template <Real T>
bool prefers_signatures(const PairJob<T>& job, int depth) {
  const Paths<T>&x = job.x.paths, &y = job.y.paths;
  const auto real = [](Index count) { return static_cast<double>(count); };
  const double size = 2 * std::pow(x.dim(), depth) + depth;
  const double share = job.pairing == Pairing::matched ? 1 / real(x.size()) : 1;
  const double by_sweeps =
      share * real(x.points()) * real(y.points()) * (std::pow(depth + 1, 3) + x.dim());
  const double by_signatures =
      size * (real(x.points() + y.points()) + share * real(x.size()) * real(y.size()));
  return by_signatures < by_sweeps && size * real(x.size() + y.size()) < 1e8;
}

/// The signatures of a scaled batch.
template <Real T>
class ScaledSignatures {
 public:
  ScaledSignatures(const Paths<T>& paths, int depth, const KernelOptions& options)
      : factors_(options.scale.factors(paths.dim()).template cast<T>()),
        scaled_(paths.dim()),
        depth_(depth),
        execution_{options.threads} {
    for (Index path = 0; path < paths.size(); ++path) {
      Path<T> points = PathView<T>(paths[path].data, paths[path].count, paths.dim());
      if (points.rows() > 0)
        points = (points.rowwise() - points.row(0).eval()) * factors_.asDiagonal();
      scaled_.push_back(points);
    }
    rows_ = signatures(scaled_, depth, execution_);
  }

  const RowMatrix<T>& rows() const { return rows_; }

  RowMatrix<T> gradients(const RowMatrix<T>& cotangents) const {
    return signatures_backward(scaled_, depth_, rows_, cotangents, execution_) *
           factors_.asDiagonal();
  }

 private:
  Vector<T> factors_;
  RaggedBatch<T> scaled_;
  int depth_;
  Execution execution_;
  RowMatrix<T> rows_;
};

/// A job for the truncated linear kernel, through the signatures themselves.
template <Real T>
PairSums<T> multiply_signatures(const PairJob<T>& job, int depth, const KernelOptions& options) {
  const ScaledSignatures<T> x(job.x.paths, depth, options);
  const auto other = &job.x == &job.y
                         ? nullptr
                         : std::make_unique<ScaledSignatures<T>>(job.y.paths, depth, options);
  const ScaledSignatures<T>& y = other ? *other : x;
  const Index xs = x.rows().rows(), ys = y.rows().rows();
  PairSums<T> sums;
  if (job.weight) sums = {Vector<double>::Zero(xs), Vector<double>::Zero(ys)};
  RowMatrix<T> by_x, by_y;
  if (job.gradients) {
    by_x.setZero(xs, x.rows().cols());
    by_y.setZero(ys, x.rows().cols());
  }

  // A band of rows at a time, against the columns that it pairs with.
  const Index band = job.pairing == Pairing::matched ? lane_count<T> : 512;
  for (Index top = 0; top < xs; top += band) {
    const Index rows = std::min(band, xs - top), left = job.pairing == Pairing::matched ? top : 0;
    const Index cols = (job.pairing == Pairing::all ? ys : top + rows) - left;
    const auto x_band = x.rows().middleRows(top, rows), y_band = y.rows().middleRows(left, cols);
    const RowMatrix<T> values = product<T>(x_band, y_band.transpose(), options.threads);
    RowMatrix<T> weights = RowMatrix<T>::Zero(job.gradients ? rows : 0, cols);
    for (Index i = top; i < top + rows; ++i) {
      for (Index j = left; j < left + cols; ++j) {
        if (!is_paired(job.pairing, i, j)) continue;
        const T value = values(i - top, j - left);
        if (!is_finite(value)) job.fail_too_large(i, j);
        if (job.store) job.store(i, j, value);
        if (!job.weight) continue;
        const double weight = job.weight(i, j);
        sums.x[i] += weight * value;
        sums.y[j] += weight * value;
        if (job.gradients) weights(i - top, j - left) = static_cast<T>(weight);
      }
    }
    if (!job.gradients) continue;
    by_x.middleRows(top, rows) = product<T>(weights, y_band, options.threads);
    by_y.middleRows(left, cols) += product<T>(weights.transpose(), x_band, options.threads);
  }
  if (job.gradients) {
    sums.x_gradient = x.gradients(by_x);
    sums.y_gradient = y.gradients(by_y);
  }
  return sums;
}

template <Real T, StaticKernel<T> Static>
PairSums<T> run_job(const PairJob<T>& job, const KernelOptions& options,
                    const Truncated<Static>& truncated) {
  const int depth = truncated.depth;
  require(depth >= 1 && depth <= 32, "depth: expected 1 to 32, got ", depth);
  if constexpr (std::same_as<Static, LinearKernel>) {
    try {
      if (prefers_signatures(job, depth)) return multiply_signatures(job, depth, options);
    } catch (const Divergence&) {  // NOLINT(bugprone-empty-catch): the sweeps name the pair
    }
  }
  return sweep_pairs(job, {table_kernel<T>(truncated.kernel), graded_scheme<T>(depth)}, options);
}

}  // namespace detail
}  // namespace sigrep
