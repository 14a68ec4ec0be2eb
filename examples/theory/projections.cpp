#include <algorithm>
#include <cmath>
#include <numbers>
#include <sigrep/reservoir/projected.hpp>
#include <sigrep/reservoir/q_norm.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/sketch.hpp>
#include <sigrep/reservoir/states.hpp>
#include <sigrep/signature/prefixes.hpp>

#include "theory/checks.hpp"

namespace theory {
namespace {

using namespace sigrep;

Matrix normal(Index rows, Index cols, Random random) {
  Matrix matrix(rows, cols);
  random.fill_normal(matrix);
  return matrix;
}

Matrix gram(const Matrix& rows) { return rows.lazyProduct(rows.transpose()); }

void jl_lemma(Findings& findings, std::uint64_t seed) {
  const Matrix points = normal(100, 1000, Random(seed, 1));
  std::vector<double> sizes, distortions;
  for (const Index size :
       {Index{20}, Index{50}, Index{100}, jl_dimension(100, 0.5), jl_dimension(100, 0.5, 0.01)}) {
    const Matrix images = JlMap(points.cols(), size, seed).apply_to_rows(points);
    double worst = 0;
    for (Index i = 0; i < points.rows(); ++i) {
      for (Index j = 0; j < i; ++j) {
        worst = std::max(worst, std::abs((images.row(i) - images.row(j)).squaredNorm() /
                                             (points.row(i) - points.row(j)).squaredNorm() -
                                         1));
      }
    }
    sizes.push_back(static_cast<double>(size));
    distortions.push_back(worst);
  }
  findings.checks.push_back({"jl_distortion", "JL lemma: distortion of 100 points at k = 332",
                             distortions.back(), 0, 0.5});
  findings.checks.push_back({"jl_control", "  control: at k = 20", distortions.front(), 0.5, 10});
  findings.plots.push_back(
      Plot({"JL lemma, 100 points", "k", "worst distortion", true})
          .line(sizes, distortions, {.label = "drawn map", .markers = true})
          .line({20, sizes.back()}, {0.5, 0.5},
                {.label = "promised at k = 332", .color = ink, .dashed = true}));
}

void q_estimate(Findings& findings, std::uint64_t seed) {
  const Matrix q = normal(12, 7, Random(seed, 2)).rowwise().normalized(),
               weights = normal(400, 12, Random(seed, 3));
  const Matrix vectors = weights.array().pow(5).matrix().lazyProduct(q).rowwise().normalized();
  const JlMap f(7, 32, seed);
  const double distortion = (gram(q) - gram(f.apply_to_rows(q))).cwiseAbs().maxCoeff();
  Column errors(200), bounds(200);
  for (Index i = 0; i < 200; ++i) {
    const Column v = vectors.row(i), w = vectors.row(200 + i);
    errors[i] = std::abs(v.dot(w - f.adjoint(f(w))));
    bounds[i] = distortion * q_norm(q, v) * q_norm(q, w);
  }
  findings.checks.push_back({"q_estimate", "Q-norm estimate: largest error over bound",
                             errors.cwiseQuotient(bounds).maxCoeff(), 0, 1});
  const example::Values ends{bounds.minCoeff(), bounds.maxCoeff()};
  findings.plots.push_back(Plot({"Pairings under f*f", "Q-norm bound", "error", true, true})
                               .points(bounds, errors)
                               .line(ends, ends, {.label = "bound", .color = ink, .dashed = true}));
}

void rsig_equation(Findings& findings, std::uint64_t seed) {
  Path<double, 2> path(101, 2);
  path.col(0).setLinSpaced(0, 1);
  path.col(1) = (4 * path.col(0)).array().sin() / 2;
  Plot plot({"The r-Sig equation follows f(S)", "t", "|X - f(S)| / |f(S)|"});
  double worst = 0;
  for (const Index size : {32, 128, 512}) {
    const JlMap f(tensor_size<2, 4>, size, seed);
    const Matrix truth = f.apply_to_rows(prefix_signatures<4>(path)),
                 gap = solve_jl_rsig<4>(f, path) - truth;
    const Column error = gap.rowwise().norm().cwiseQuotient(truth.rowwise().norm());
    plot.line(path.col(0), error, {.label = concat("k = ", size)});
    worst = std::max(worst, error.maxCoeff());
  }
  findings.checks.push_back(
      {"rsig_gap", "r-Sig equation: distance from f(S), k >= 32", worst, 0, 0.25});
  findings.plots.push_back(plot);
}

void normal_limit(Findings& findings, std::uint64_t seed) {
  constexpr Index n = tensor_size<2, 8>, k = 16, draws = 80;
  Matrix entries(draws * k, k);
  Random seeds(seed, 4);
  for (Index draw = 0; draw < draws; ++draw) {
    const JlMap f(n, k, seeds.bits());
    for (Index col = 0; col < k; ++col) {
      entries.row(draw * k + col) =
          f(append_letters<2>(f.adjoint(Column::Unit(k, col)), {1, 0})) * k / std::sqrt(n);
    }
  }
  const double variance = entries.array().square().mean();
  findings.checks.push_back(
      {"limit_variance", "Normal limit: k^2 times the variance is 1/d", variance, 0.47, 0.53});
  findings.checks.push_back({"limit_kurtosis", "Normal limit: kurtosis",
                             entries.array().pow(4).mean() / variance / variance, 2.8, 3.2});
  const Column centres = Column::LinSpaced(25, -2.4, 2.4);
  const Column density = centres.unaryExpr(
      [&](double x) { return ((entries.array() - x).abs() < 0.1).cast<double>().mean() / 0.2; });
  findings.plots.push_back(
      Plot({"Entries of the projected fields", "k times entry", "density"})
          .line(centres, Column((-centres.array().square()).exp() * std::numbers::inv_sqrtpi),
                {.label = "N(0, 1/2)", .color = ink})
          .points(centres, density, {.label = "d = 2, M = 8"}));
}

template <int... Sizes>
void signature_kernel(Findings& findings, std::uint64_t seed) {
  RaggedBatch<double, 2> paths;
  for (Random random(seed, 5); paths.size() < 12;) {
    Path<double, 2> path(4, 2);
    random.fill_normal(path, 0.5);
    paths.push_back(path);
  }
  const Matrix kernel = gram(final_states(SignatureStream<double, 2, 9>(), paths)).array() + 1;
  const auto error = [&](auto make, double norm) {
    double sum = 0;
    for (Random seeds(seed, 6); [[maybe_unused]] const int draw : {1, 2, 3, 4}) {
      sum += (gram(final_states(make(seeds.bits()), paths)) / norm - kernel).norm() /
             kernel.norm() / 4;
    }
    return sum;
  };
  const auto options = [](std::uint64_t draw) {
    return ReservoirOptions{.seed = draw, .bias_scale = 0, .solver = {CdeMethod::rk4, 2}};
  };
  const std::vector dense{
      error([&](auto draw) { return LinearReservoir<double, 2, Sizes>(options(draw)); }, Sizes)...};
  const std::vector shift{error(
      [&](auto draw) { return LinearReservoir<double, 2, Sizes, Coupling::shift>(options(draw)); },
      Sizes)...};
  const std::vector sketch{
      error([](auto draw) { return SignatureSketch<double, 2, 9, Sizes>({.seed = draw}); }, 1)...};
  Plot plot(
      {"Distance from the signature kernel", "k", "relative error of the Gram matrix", true, true});
  for (const auto& [name, errors] :
       {std::pair{"dense", dense}, {"shift", shift}, {"sketch", sketch}}) {
    plot.line({Sizes...}, errors, {.label = name, .markers = true});
    findings.checks.push_back({concat("kernel_", name),
                               concat("Signature kernel: error at k = 1024, ", name), errors.back(),
                               0, 0.2});
  }
  findings.plots.push_back(plot);
}

}  // namespace

void check_projections(Findings& findings, std::uint64_t seed) {
  jl_lemma(findings, seed);
  q_estimate(findings, seed);
  rsig_equation(findings, seed);
  normal_limit(findings, seed);
  signature_kernel<16, 128, 1024>(findings, seed);
}

}  // namespace theory
