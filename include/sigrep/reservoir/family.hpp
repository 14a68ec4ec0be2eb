#pragma once

#include <complex>
#include <cstdint>
#include <numbers>
#include <sigrep/algebra/tensor.hpp>
#include <sigrep/core/parallel.hpp>
#include <sigrep/reservoir/fields.hpp>
#include <sigrep/reservoir/splitting.hpp>
#include <vector>

#include <Eigen/QR>

namespace sigrep {

/// One equation of a family: dX = s sum_i V_i(X) du^i from `start`.
template <class Fields>
struct FamilyMember {
  Fields fields;         ///< The V_i.
  Vector<double> start;  ///< X_0.
};

/// Small equations that one path drives side by side.
template <class Fields>
using FlowFamily = std::vector<FamilyMember<Fields>>;

/// The same fields from each row of `starts`.
template <class Fields>
FlowFamily<Fields> family_over_starts(const Fields& fields, const RowMatrix<double>& starts) {
  FlowFamily<Fields> family;
  for (Index row = 0; row < starts.rows(); ++row) family.push_back({fields, starts.row(row)});
  return family;
}

/// The same matrices and start, with `count` standard normal draws of the biases.
template <class Activation>
FlowFamily<ActivatedFields<Activation>> family_over_biases(ActivatedFields<Activation> fields,
                                                           const Vector<double>& start, Index count,
                                                           std::uint64_t seed) {
  FlowFamily<ActivatedFields<Activation>> family;
  for (Random random(seed); std::ssize(family) < count;) {
    random.fill_normal(fields.biases);
    family.push_back({fields, start});
  }
  return family;
}

/// The members' final states at the real or complex scale `s`, end to end. Level m of the signature
/// enters them with the factor s^m.
template <class Fields, class Control, class Scale = double>
Vector<Scale> family_states(const FlowFamily<Fields>& family,
                            const Eigen::MatrixBase<Control>& path, Scale s = 1,
                            const CdeSolver& solver = {}, Execution execution = {}) {
  static_assert(std::same_as<Scale, double> || std::same_as<Scale, std::complex<double>>,
                "sigrep: the scale s is a double or a std::complex<double>");
  std::vector<Index> offsets{0};
  for (const auto& member : family) offsets.push_back(offsets.back() + member.start.size());
  Vector<Scale> states(offsets.back());
  parallel_for(std::ssize(family), execution.threads, [&](Index task, int /*worker*/) {
    const auto index = static_cast<std::size_t>(task);
    const FamilyMember<Fields>& member = family[index];
    const auto scaled = [&](const Vector<Scale>& x, const auto& du) -> Vector<Scale> {
      return s * member.fields(x, du);
    };
    const Vector<Scale> start = member.start.template cast<Scale>();
    states.segment(offsets[index], start.size()) =
        solve_cde(scaled, start, path, solver).bottomRows(1).transpose();
  });
  return states;
}

/// Solves the transport equation df_t = s sum_i V_i f_t du^i with f_0 = `f`, at the point `x` and
/// the end of the path. Its characteristic takes the path's steps in reverse order.
template <class Fields, class Function, class Start, class Control>
auto solve_transport(const Fields& fields, const Function& f, const Eigen::MatrixBase<Start>& x,
                     const Eigen::MatrixBase<Control>& path, double s = 1,
                     const CdeSolver& solver = {}) {
  require_finite_path(path);
  const auto states =
      solve_cde(fields, x, -s * path.colwise().reverse().template cast<double>(), solver);
  const typename Start::PlainObject end = states.bottomRows(1).transpose();
  if constexpr (requires { f(end).eval(); }) {
    return f(end).eval();
  } else {
    return f(end);
  }
}

/// Reads the signature off a family's final states, and so shows that they hold the same
/// information. A Fourier transform over scales on a circle separates the levels, and each level is
/// then one linear system in the splitting maps of the members.
template <int Dim, int Depth>
class SignatureRecovery {
 public:
  /// The number of scales.
  static constexpr Index scale_count = 4 * Depth + 8;

  /// Throws if the family does not determine some level, because its fields satisfy a relation.
  template <class Fields>
  explicit SignatureRecovery(const FlowFamily<Fields>& family) {
    require(!family.empty(), "family: expected at least one member");
    for (const auto& member : family) {
      const RowMatrix<double> map = splitting_map<Dim, Depth>(member.fields, member.start);
      maps_.conservativeResize(maps_.rows() + map.rows(), map.cols());
      maps_.bottomRows(map.rows()) = map;
    }
    for (int level = 1; level <= Depth; ++level) {
      auto& factor =
          levels_.emplace_back(maps_.middleCols(level_start(Dim, level), level_size(Dim, level)));
      factor.setThreshold(1e-10);
      require(factor.rank() == factor.cols(), "family: it determines only ", factor.rank(),
              " of the ", factor.cols(), " coordinates of level ", level,
              "; add members or units, or take a nonlinear activation");
    }
  }

  /// Scale j of those on the circle of this radius.
  static std::complex<double> scale(Index j, double radius) {
    return std::polar(radius, 2 * std::numbers::pi * static_cast<double>(j) / scale_count);
  }

  /// The signature, from `family_states` at `scale(j, radius)` in row j. The flows must be analytic
  /// well beyond the circle; where they are not, the levels' systems have no solution, and it
  /// throws.
  Tensor<double, Dim, Depth> recover(const RowMatrix<std::complex<double>>& states,
                                     double radius) const {
    require(states.rows() == scale_count && states.cols() == maps_.rows(), "states: expected (",
            scale_count, ", ", maps_.rows(), "), got (", states.rows(), ", ", states.cols(), ")");
    require(is_finite(radius) && radius > 0, "radius: expected a positive number, got ", radius);
    auto signature = Tensor<double, Dim, Depth>::identity();
    for (int level = 1; level <= Depth; ++level) {
      Vector<double> term = Vector<double>::Zero(states.cols());
      for (Index j = 0; j < scale_count; ++j)
        term += (scale(-j * level, 1.0 / scale_count) * states.row(j)).real().transpose();
      const Vector<double> solution = levels_[static_cast<std::size_t>(level - 1)].solve(term);
      const double residual =
          (maps_.middleCols(level_start(Dim, level), solution.size()) * solution - term).norm();
      require(is_finite(residual) && residual <= 1e-3 * term.norm() + 1e-12 * states.norm(),
              "states: level ", level,
              " fits no signature; lower the radius, or raise solver.substeps");
      signature.level(level) = solution / std::pow(radius, level);
    }
    return signature;
  }

 private:
  RowMatrix<double> maps_;
  std::vector<Eigen::ColPivHouseholderQR<Eigen::MatrixXd>> levels_;
};

/// Drives the family with `path` at each scale, and recovers the path's signature from the final
/// states alone. The circle's radius is `reach` over the path's length, which suits fields of size
/// about one.
template <int Depth, class Fields, class Control>
auto recover_signature(const FlowFamily<Fields>& family, const Eigen::MatrixBase<Control>& path,
                       double reach = 0.25, const CdeSolver& solver = {CdeMethod::rk4, 4}) {
  check_path_type<Control>();
  require(path.rows() > 0, "path: expected at least one point");
  require_finite_path(path);
  const SignatureRecovery<Control::ColsAtCompileTime, Depth> recovery(family);
  const double length =
      (path.bottomRows(path.rows() - 1) - path.topRows(path.rows() - 1)).rowwise().norm().sum();
  const double radius = length > 0 ? reach / length : reach;
  RowMatrix<std::complex<double>> states;
  for (Index j = 0; j < recovery.scale_count; ++j) {
    const auto row = family_states(family, path, recovery.scale(j, radius), solver);
    if (j == 0) states.resize(recovery.scale_count, row.size());
    states.row(j) = row;
  }
  return recovery.recover(states, radius);
}

}  // namespace sigrep
