#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/signature.hpp>

#include "njode/models.hpp"

using namespace sigrep;
using namespace sigrep::test;

namespace {

constexpr NjodeShape tiny_with(auto change) {
  NjodeShape shape = tiny;
  change(shape);
  return shape;
}

constexpr NjodeShape markov = tiny_with([](NjodeShape& shape) {
  shape.inputs = NjodeInputs::last_value;
  shape.recurrent = false;
});
constexpr NjodeShape recurrent =
    tiny_with([](NjodeShape& shape) { shape.inputs = NjodeInputs::last_value; });
constexpr NjodeShape heun = tiny_with([](NjodeShape& shape) { shape.solver = NjodeSolver::heun; });
constexpr NjodeShape tiny_equation = tiny_with([](NjodeShape& shape) {
  shape.inputs = NjodeInputs::equation;
  shape.activation = Nonlinearity::tanh;
  shape.readout_layers = 1;
  shape.variance = false;
});
using Signature = SignatureStream<double, 3, 2>;

/// Compares each parameter's derivative with a central difference. One that is below a thousandth
/// of the largest is held to the error allowed at that size, where the difference's rounding lies.
void check_derivatives(Eigen::Ref<Eigen::VectorXd> parameters,
                       const std::function<LossGradient<double>()>& differentiate) {
  const Eigen::VectorXd exact = differentiate().gradient;
  const double floor = 1e-3 * exact.cwiseAbs().maxCoeff();
  REQUIRE(floor > 0);
  double worst = 0;
  for (Index at = 0; at < parameters.size(); ++at) {
    constexpr double step = 1e-5;
    const double value = std::exchange(parameters[at], parameters[at] + step);
    const double above = differentiate().loss;
    parameters[at] = value - step;
    const double numeric = (above - differentiate().loss) / (2 * step);
    parameters[at] = value;
    worst = std::max(worst, std::abs(numeric - exact[at]) / std::max(std::abs(numeric), floor));
  }
  CHECK(worst < 1e-6);
}

template <NjodeShape Shape, class Encoder = Signature>
void check_gradient(const FitOptions& options = {}, const NjodeOptions& settings = {}) {
  const std::vector<Series> data = ragged_series(17);
  auto model = scrambled(PdNjOde<double, Shape, Encoder>(settings), data, options);
  auto parameters = model.parameters();
  check_derivatives(parameters, [&] { return loss_gradient(model, {data.data(), 5}, options); });
}

}  // namespace

TEST_CASE("the gradient of every loss and solver matches finite differences") {
  const Loss loss = GENERATE(Loss::talk, Loss::norms, Loss::squared, Loss::noisy);
  CAPTURE(loss);
  check_gradient<tiny>({.loss = loss});
  check_gradient<heun>({.loss = loss});
}

TEST_CASE("the gradient of equation (1) and of each variant of Table 1 matches") {
  check_gradient<tiny_equation>({.loss = Loss::talk}, {.step = 0.1, .step_growth = 1});
  check_gradient<markov, NoEncoder>();
  check_gradient<markov>();
  check_gradient<recurrent, NoEncoder>();
  check_gradient<recurrent>();
}

TEST_CASE("the gradient matches with the other encoders") {
  check_gradient<tiny, RandomizedSignature<double, 3, 6>>();
  check_gradient<tiny, LogSignatureStream<double, 3, 2, Basis::lyndon_words>>();
}

TEST_CASE("the gradient matches with dropout, withheld rows and channel weights") {
  check_gradient<tiny_equation>({}, {.dropout = 0.3});
  check_gradient<heun>({.channel_weights = {2, 0.5},
                        .per_channel_mean = true,
                        .withhold = {.share = 0.3, .cut = 0.5, .seen_weight = 0.5}});
}

TEST_CASE("a large batch has the mean loss and gradient of its series") {
  const std::vector<Series> data = ragged_series(150);
  const FitOptions options{.loss = Loss::norms, .withhold = {.cut = 0}};
  const auto model = scrambled(PdNjOde<double, heun, Signature>(), data);
  LossGradient<double> sum{0, Eigen::VectorXd::Zero(model.parameters().size())};
  for (const Series& series : data) {
    const LossGradient<double> one = loss_gradient(model, series, options);
    sum.loss += one.loss;
    sum.gradient += one.gradient;
  }
  const LossGradient<double> all = loss_gradient(model, data, options);
  CHECK(std::abs(150 * all.loss / sum.loss - 1) < 1e-12);
  CHECK(relative_error(150 * all.gradient, sum.gradient) < 1e-12);
}

TEST_CASE("each loss is its formula in the filter's forecasts") {
  const Loss loss = GENERATE(Loss::talk, Loss::norms, Loss::squared, Loss::noisy);
  const std::vector<Series> data = ragged_series(17);
  const auto model = scrambled(PdNjOde<double, tiny_equation, Signature>(), data);
  const Series& series = data[6];
  auto filter = model.filter();
  double sum = 0;
  for (Index row = 0; row < series.size(); ++row) {
    const double time = series.time(row);
    const Eigen::Vector2d before = row > 0 ? filter.predict(time).mean : Eigen::VectorXd::Zero(2);
    filter.observe(time, series.readings(row));
    const Eigen::Vector2d after = filter.predict(time).mean;
    Eigen::Vector2d x(0, 0);
    Eigen::Vector2d mask(0, 0);
    for (const auto& [channel, value] : series.readings(row)) {
      x[channel] = value;
      mask[channel] = std::sqrt(2) / model.calibration().channels.step.norm();
    }
    const auto norm = [&](const Eigen::Vector2d& v) { return v.cwiseProduct(mask).norm(); };
    const double a = norm(x - after);
    const double b = row == 0 ? 0 : norm(loss == Loss::talk ? after - before : x - before);
    sum += loss == Loss::noisy ? b * b : loss == Loss::squared ? a * a + b * b : (a + b) * (a + b);
  }
  const double actual =
      loss_gradient(model, series,
                    {.loss = loss, .channel_weights = {1, 1}, .withhold = {.cut = 0}})
          .loss;
  CHECK(std::abs(actual * static_cast<double>(series.size() - 1) / sum - 1) < 1e-7);
}

TEST_CASE("a withheld row is scored as a forecast from the rows before it") {
  const std::vector<Series> data = ragged_series(17);
  const auto model = scrambled(PdNjOde<double, tiny, Signature>(), data);
  Series series = data[6];
  series.hide_from(2);
  series.score_from(2);
  const Forecasts forecasts = predict(model, series.slice(0, 2), series.times());
  Eigen::Array2d sums(0, 0);
  for (Index row = 2; row < series.size(); ++row) {
    for (const auto& [channel, value] : series.readings(row)) {
      sums[channel] += std::pow(value - forecasts.mean(row, channel), 2);
    }
  }
  for (Index channel = 0; const ChannelScore& score : evaluate(model, series)) {
    CHECK(std::abs(score.mse * static_cast<double>(score.count) / sums[channel++] - 1) < 1e-12);
  }
}
