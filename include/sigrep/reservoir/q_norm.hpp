#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/core/storage.hpp>
#include <vector>

namespace sigrep {

namespace detail {

/// From its bits, because clang warns of the usual name under -ffast-math.
inline constexpr auto infinity = std::bit_cast<double>(std::uint64_t{0x7ff} << 52);

/// The simplex method for min sum(p + q) subject to Q (p - q) = v and p, q >= 0.
/// The table is [Q | v]. A column stands for both of its signs, so any basis is feasible once
/// negative rows are flipped.
class QNormTable {
 public:
  explicit QNormTable(RowMatrix<double> table)
      : table_(std::move(table)), count_(table_.cols() - 1) {}

  /// Gauss-Jordan elimination. Returns whether v lies in the span of Q.
  bool find_basis() {
    for (Index row = 0, col = 0; rank() < std::min(table_.rows(), count_);) {
      const auto rest = table_.bottomLeftCorner(table_.rows() - rank(), count_);
      if (rest.cwiseAbs().maxCoeff(&row, &col) < tolerance) break;
      table_.row(rank()).swap(table_.row(rank() + row));
      pivot(rank(), col);
      basis_.push_back(col);
    }
    if (table_.col(count_).tail(table_.rows() - rank()).norm() > tolerance) return false;
    for (Index row = 0; row < rank(); ++row) {
      if (table_(row, count_) < 0) table_.row(row) *= -1;
    }
    return true;
  }

  /// Pivots to the minimum by Bland's rule, which cannot cycle: the first column and row that fit.
  double minimise() {
    for (Index col = 0; col < count_;) {
      const double saving = table_.col(col).head(rank()).sum();
      if (std::abs(saving) <= 1 + tolerance) {
        ++col;
        continue;
      }
      const double sign = saving > 0 ? 1 : -1;
      const Index row = leaving_row(col, sign);
      pivot(row, col);
      table_.row(row) *= sign;
      basis_[static_cast<std::size_t>(row)] = col;
      col = 0;
    }
    return table_.col(count_).head(rank()).sum();
  }

 private:
  static constexpr double tolerance = 1e-10;

  Index rank() const { return std::ssize(basis_); }

  Index leaving_row(Index col, double sign) const {
    Index best = -1;
    std::pair<double, Index> least;
    for (Index row = 0; row < rank(); ++row) {
      const double rate = sign * table_(row, col), value = table_(row, count_);
      if (rate <= tolerance) continue;
      const std::pair key(value < 1e-3 * tolerance ? 0 : value / rate,
                          basis_[static_cast<std::size_t>(row)]);
      if (best >= 0 && least < key) continue;
      best = row;
      least = key;
    }
    return best;
  }

  void pivot(Index row, Index col) {
    table_.row(row) /= double{table_(row, col)};
    for (Index other = 0; other < table_.rows(); ++other) {
      if (other != row) table_.row(other) -= double{table_(other, col)} * table_.row(row);
    }
  }

  RowMatrix<double> table_;
  Index count_;
  std::vector<Index> basis_;
};

}  // namespace detail

/// The Q-norm of v: the least sum of |lambda_j| with sum_j lambda_j q_j = v. The q_j are the rows
/// of `directions`, and have norm one; their negatives are implied. It is infinite outside their
/// span.
inline double q_norm(const RowMatrix<double>& directions, const Vector<double>& v) {
  require(directions.cols() == v.size(), "v: expected ", directions.cols(), " entries, got ",
          v.size());
  require(all_finite(v.data(), v.size()), "v: expected finite numbers");
  for (Index row = 0; row < directions.rows(); ++row) {
    const double norm = directions.row(row).norm();
    require(is_finite(norm) && std::abs(norm - 1) < 1e-6, "directions, row ", row,
            ": expected norm 1, got ", norm);
  }
  const double size = v.lpNorm<Eigen::Infinity>();
  if (size == 0) return 0;
  RowMatrix<double> table(v.size(), directions.rows() + 1);
  table.leftCols(directions.rows()) = directions.transpose();
  table.rightCols<1>() = v / size;
  detail::QNormTable programme(std::move(table));
  return programme.find_basis() ? size * programme.minimise() : detail::infinity;
}

}  // namespace sigrep
