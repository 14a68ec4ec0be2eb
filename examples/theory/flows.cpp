#include <algorithm>
#include <cmath>
#include <sigrep/reservoir/family.hpp>
#include <sigrep/signature/signature.hpp>

#include "theory/checks.hpp"

namespace theory {
namespace {

using namespace sigrep;

const CdeSolver fine{CdeMethod::rk4, 50};
const Path<double, 2> zigzag{{0, 0}, {0.6, 0.1}, {0.4, 0.8}, {1, 0.5}};

template <class Activation = Tanh>
ActivatedFields<Activation> drawn_fields(Index size, std::uint64_t seed) {
  const auto weights = draw_reservoir<double>(2, size, Coupling::dense, {.seed = seed});
  return {weights.matrices, weights.biases};
}

Column final_state(const ActivatedFields<>& fields, const Column& start,
                   const Path<double, 2>& path, const CdeSolver& solver) {
  return solve_cde(fields, start, path, solver).bottomRows(1).transpose();
}

/// The slope of the last two points on logarithmic axes.
double last_slope(const Column& x, const Column& y) {
  const Index last = x.size() - 1;
  return std::log(y[last] / y[last - 1]) / std::log(x[last] / x[last - 1]);
}

void splitting_theorem(Findings& findings, std::uint64_t seed) {
  const auto fields = drawn_fields(4, seed);
  const Column start = Column::Zero(4), scales{{1, 0.3, 0.1, 0.03, 0.01}};
  const Matrix map = splitting_map<2, 4>(fields, start);
  Plot plot({"Splitting theorem", "size of the path", "|Y - W S|", true, true});
  const auto check = [&](int depth, bool reversed, int expected) {
    const Column errors = scales.unaryExpr([&](double scale) {
      const Path<double, 2> path = scale * zigzag, backwards = -path.colwise().reverse();
      const Column words =
          signature<4>(reversed ? backwards : path).coeffs().head(level_start(2, depth + 1));
      return (final_state(fields, start, path, fine) - map.leftCols(words.size()) * words).norm();
    });
    const std::string name = concat("M = ", depth, reversed ? ", words reversed" : "");
    plot.line(scales, errors, {.label = name, .dashed = reversed, .markers = true});
    findings.checks.push_back({reversed ? "splitting_control" : concat("splitting_slope_", depth),
                               (reversed ? "  control: " : "Splitting theorem: slope at ") + name,
                               last_slope(scales, errors), expected - 0.1, expected + 0.1});
  };
  for (int depth = 1; depth <= 4; ++depth) check(depth, false, depth + 1);
  check(4, true, 2);
  findings.plots.push_back(plot);
}

void time_stepping(Findings& findings, std::uint64_t seed) {
  const auto fields = drawn_fields(4, seed);
  const Column start = Column::Zero(4), substeps{{1, 2, 4, 8, 16, 32}};
  const Column truth = final_state(fields, start, zigzag, {CdeMethod::rk4, 1000});
  Path<double, 1> motion = Path<double, 1>::Zero(10'001);
  Random random(seed, 7);
  for (Index point = 1; point < motion.size(); ++point)
    motion[point] = motion[point - 1] + random.normal() / 100;
  const ActivatedFields<Identity> growth{Matrix::Ones(1, 1), Matrix::Zero(1, 1)};

  Plot plot({"Time stepping", "substeps", "error", true, true});
  const auto check = [&](const std::string& name, CdeMethod method, int order, double drift) {
    const Column errors = substeps.unaryExpr([&](double count) {
      return (final_state(fields, start, zigzag, {method, static_cast<int>(count)}) - truth).norm();
    });
    plot.line(substeps, errors, {.label = name, .markers = true});
    findings.checks.push_back({"order_" + name, name + ": order", -last_slope(substeps, errors),
                               order - 0.15, order + 0.15});
    const double end = solve_cde(growth, Column::Ones(1), motion, {method})(10'000, 0);
    findings.checks.push_back({"drift_" + name, name + ": log X - W for dX = X dW",
                               std::log(end) - motion[10'000], drift - 0.03, drift + 0.03});
  };
  check("Euler", CdeMethod::euler, 1, -0.5);
  check("Heun", CdeMethod::heun, 2, 0);
  check("RK4", CdeMethod::rk4, 4, 0);
  findings.plots.push_back(plot);
}

/// For two shears, f = x_1 and the steps e1 and e2, the solution is 1 + s^2.
void transport(Findings& findings) {
  const ActivatedFields<Identity> shears{Matrix{{0, 1}, {0, 0}, {0, 0}, {1, 0}},
                                         Matrix::Zero(2, 2)};
  const Path<double, 2> corner{{0, 0}, {1, 0}, {1, 1}};
  const Column x = Column::Unit(2, 0), scales = Column::LinSpaced(11, 0, 1);
  const Column solved = scales.unaryExpr([&](double s) {
    return solve_transport(shears, [](const Column& y) { return y[0]; }, x, corner, s);
  });
  const Column forward =
      scales.unaryExpr([&](double s) { return solve_cde(shears, x, s * corner)(2, 0); });
  findings.checks.push_back(
      {"transport", "Transport equation: 1 + s^2 at s = 1", solved[10], 1.999, 2.001});
  findings.checks.push_back(
      {"transport_control", "  control: the forward characteristic", forward[10], 0.999, 1.001});
  findings.plots.push_back(
      Plot({"Transport equation", "s", "f_t(s, x)"})
          .line(scales, Column(1 + scales.array().square()), {.label = "exact", .color = ink})
          .points(scales, solved, {.label = "steps in reverse"})
          .points(scales, forward, {.label = "steps in order"}));
}

/// The ranks of the functions x -> V_w id(x) over the words of length 1 to m, for m = 1 ... 4.
template <class Activation>
Column word_ranks(Index size, std::uint64_t seed) {
  const auto fields = drawn_fields<Activation>(size, seed);
  Eigen::MatrixXd values(100 * size, tensor_size<2, 4>);
  Random random(seed, 8);
  for (Index row = 0; row < values.rows(); row += size) {
    Column x(size);
    random.fill_normal(x);
    values.middleRows(row, size) = splitting_map<2, 4>(fields, x);
  }
  return Column::NullaryExpr(4, [&](Index i) {
    Eigen::ColPivHouseholderQR<Eigen::MatrixXd> factor(
        Eigen::MatrixXd(values.middleCols(1, level_start(2, static_cast<int>(i) + 2) - 1)));
    return static_cast<double>(factor.setThreshold(1e-12).rank());
  });
}

void freeness_and_recovery(Findings& findings, std::uint64_t seed) {
  const Column levels{{1, 2, 3, 4}}, two = word_ranks<Tanh>(2, seed),
                                     one = word_ranks<Tanh>(1, seed),
                                     linear = word_ranks<Identity>(2, seed);
  findings.checks.push_back(
      {"free_rank", "Freeness: rank of 30 words, tanh, k = 2", two[3], 30, 30});
  findings.checks.push_back({"free_control_one_unit", "  control: k = 1", one[3], 0, 20});
  findings.checks.push_back({"free_control_linear", "  control: linear fields", linear[3], 6, 6});
  findings.plots.push_back(
      Plot({"Freeness", "longest word", "numerical rank"})
          .line(levels, two, {.label = "tanh, k = 2", .markers = true})
          .line(levels, one, {.label = "tanh, k = 1", .markers = true})
          .line(levels, linear, {.label = "linear, k = 2", .markers = true})
          .line(levels, {2, 6, 14, 30}, {.label = "free", .color = ink, .dashed = true}));

  const auto truth = signature<4>(zigzag);
  const auto recovered = recover_signature<4>(
      family_over_biases(drawn_fields(2, seed), Column::Zero(2), 24, seed), zigzag);
  const Column errors = levels.unaryExpr([&](double level) {
    const int m = static_cast<int>(level);
    return (recovered.level(m) - truth.level(m)).norm() / truth.level(m).norm();
  });
  findings.checks.push_back({"recovery_error", "Signature from 24 flows in the plane: worst level",
                             errors.maxCoeff(), 0, 1e-5});
  findings.plots.push_back(
      Plot({"Signature from 24 flows in the plane", "level", "relative error", false, true})
          .line(levels, errors, {.markers = true}));
}

}  // namespace

void check_flows(Findings& findings, std::uint64_t seed) {
  splitting_theorem(findings, seed);
  time_stepping(findings, seed);
  transport(findings);
  freeness_and_recovery(findings, seed);
}

}  // namespace theory
