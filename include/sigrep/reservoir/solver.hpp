#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/data/path.hpp>
#include <string_view>

namespace sigrep {

/// How a controlled equation is stepped along each straight segment of its path.
enum class CdeMethod {
  euler,  ///< Order 1. On Brownian paths it tends to the Ito solution.
  heun,   ///< Order 2. It tends to the Stratonovich solution, like the signature.
  rk4     ///< Order 4, and Stratonovich too.
};

/// The settings of the solver.
struct CdeSolver {
  CdeMethod method = CdeMethod::heun;  ///< The Runge-Kutta scheme.
  int substeps = 1;                    ///< Each segment is cut into so many equal steps.
};

/// The fields V_1 ... V_Dim on the Eigen vector `State`: for a `Point<double, Dim>` du,
/// `fields(x, du)` is the sum of V_i(x) du[i]. A lambda will do, if it returns a vector and not an
/// expression that refers to its local variables.
template <class F, class State, int Dim>
concept VectorFields = requires(const F& fields, const State& x, const Point<double, Dim>& du) {
  { fields(x, du) } -> std::convertible_to<State>;
};

namespace detail {

/// What to do about a solution that leaves its range.
inline constexpr std::string_view divergence_advice =
    "scale the path down (see fit_scales), use smaller or bounded fields, or raise solver.substeps";

inline void check_solver(const CdeSolver& solver) {
  require(solver.method >= CdeMethod::euler && solver.method <= CdeMethod::rk4,
          "solver.method: unknown value ", static_cast<int>(solver.method));
  require(solver.substeps >= 1, "solver.substeps: expected 1 or more, got ", solver.substeps);
}

/// In all three methods stage j starts from x + reach[j] * (the change of stage j - 1).
template <Real T>
struct Tableau {
  std::size_t stages;
  std::array<T, 4> reach, weight;
};

template <Real T>
const Tableau<T>& tableau_of(CdeMethod method) {
  static constexpr T half = T(0.5), third = T(1) / 3, sixth = T(1) / 6;
  static constexpr std::array<Tableau<T>, 3> tableaus{
      {{1, {0}, {1}},
       {2, {0, 1}, {half, half}},
       {4, {0, half, half, 1}, {sixth, third, third, sixth}}}};
  return tableaus[static_cast<std::size_t>(method)];
}

/// Moves `x` along one segment. `evaluate(at, change)` writes the fields at `at` times one substep;
/// `change`, `at` and `sum` are working vectors shaped like `x`.
template <Real T, class State, class Evaluate>
void solve_segment(const CdeSolver& solver, State& x, State& change, State& at, State& sum,
                   Evaluate&& evaluate) {
  const auto& [stages, reach, weight] = tableau_of<T>(solver.method);
  for (int substep = 0; substep < solver.substeps; ++substep) {
    for (std::size_t stage = 0; stage < stages; ++stage) {
      if (stage > 0) at = x + reach[stage] * change;
      evaluate(stage == 0 ? x : at, change);
      (stage + 1 == stages ? x : sum) = (stage == 0 ? x : sum) + weight[stage] * change;
    }
  }
}

/// The transpose of `solve_segment`: `adjoint` goes from the segment's end to its start.
/// `pull_back(change, at)` is called for each evaluation, the last first. From the cotangent of its
/// change it writes that of the state it was given.
template <Real T, class State, class PullBack>
void solve_segment_backward(const CdeSolver& solver, State& adjoint, State& change, State& at,
                            State& sum, PullBack&& pull_back) {
  const auto& [stages, reach, weight] = tableau_of<T>(solver.method);
  for (int substep = 0; substep < solver.substeps; ++substep) {
    sum = adjoint;
    for (std::size_t stage = stages; stage-- > 0;) {
      change = weight[stage] * sum;
      if (stage + 1 < stages) change += reach[stage + 1] * at;
      pull_back(change, at);
      adjoint += at;
    }
  }
}

}  // namespace detail

/// Solves dX = sum_i V_i(X) du^i from X = `start`, along the piecewise linear path u.
/// Returns a row per point of the path. The state may be real or complex.
template <class Fields, class Start, class Control>
auto solve_cde(const Fields& fields, const Eigen::MatrixBase<Start>& start,
               const Eigen::MatrixBase<Control>& control, const CdeSolver& solver = {}) {
  check_path_type<Control>();
  constexpr int dim = Control::ColsAtCompileTime;
  using State = typename Start::PlainObject;
  using T = typename State::RealScalar;
  static_assert(VectorFields<Fields, State, dim>,
                "sigrep: fields(x, du) must take a state and a Point<double, Dim> of the path's "
                "dimension, and return a state");
  const auto finite = [](const State& x) {
    constexpr int parts = Eigen::NumTraits<typename State::Scalar>::IsComplex ? 2 : 1;
    return all_finite(reinterpret_cast<const T*>(x.data()), parts * x.size());
  };

  const Path<double, dim> path = control.template cast<double>();
  State x = start, change = x, at = x, sum = x;
  detail::check_solver(solver);
  require(path.rows() > 0, "path: expected at least one point");
  require_finite_path(path);
  require(finite(x), "start: expected finite numbers");

  RowMatrix<typename State::Scalar, State::RowsAtCompileTime> states(path.rows(), x.size());
  states.row(0) = x.transpose();
  for (Index step = 1; step < path.rows(); ++step) {
    const Point<double, dim> du =
        (path.row(step) - path.row(step - 1)).transpose() / solver.substeps;
    detail::solve_segment<T>(solver, x, change, at, sum, [&](const State& from, State& to) {
      to = fields(from, du);
      require(to.size() == from.size(), "fields: expected ", from.size(), " entries, got ",
              to.size());
    });
    if (!finite(x)) {
      fail<Divergence>("step ", step, ": the solution diverged; ", detail::divergence_advice);
    }
    states.row(step) = x.transpose();
  }
  return states;
}

}  // namespace sigrep
