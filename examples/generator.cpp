// A market generator trained end to end: noise, network, log prices, lead-lag, features, loss.

#include <cmath>
#include <iostream>
#include <sigrep/learn/adam.hpp>
#include <sigrep/learn/mlp.hpp>
#include <sigrep/reservoir.hpp>
#include <sigrep/signature.hpp>
#include <string>
#include <vector>

#include <Eigen/Cholesky>

#include "support/experiment.hpp"

namespace {

using namespace example;
using sigrep::Index;
using Matrix = sigrep::RowMatrix<double>;  // log prices and shocks have a row per path
using Row = Eigen::RowVectorXd;

constexpr Index days = 32;
constexpr double daily_unit = 0.01;

Matrix draw_shocks(Index paths, sigrep::Random& random) {
  Matrix shocks(paths, days);
  random.fill_normal(shocks);
  return shocks;
}

/// The market to imitate. A fall raises the log volatility, which then decays.
Matrix market_prices(const Matrix& shocks) {
  Matrix prices = Matrix::Zero(shocks.rows(), days + 1);
  for (Index path = 0; path < shocks.rows(); ++path) {
    double log_volatility = 0;
    for (Index day = 0; day < days; ++day) {
      prices(path, day + 1) =
          prices(path, day) + 1.5 * daily_unit * std::exp(log_volatility) * shocks(path, day);
      log_volatility = 0.8 * log_volatility - 0.2 * shocks(path, day);
    }
  }
  return prices;
}

/// A network reads the latest shocks, and gives the log volatility of the next.
class Generator {
 public:
  explicit Generator(sigrep::Random& random)
      : network_({.extras = memory, .hidden = 16, .layers = 1, .outputs = 1}, size_),
        parameters_(sigrep::Vector<double>::Zero(size_)),
        tape_(network_.make_tape<double>()),
        adam_(size_) {
    network_.draw(parameters_.data(), 0.01, random);
  }

  Matrix prices(const Matrix& shocks) {
    tape_.grow(shocks.size());
    for (Index call = 0; call < shocks.size(); ++call) {
      for (Index lag = 1; lag <= memory; ++lag) {
        tape_.values[0][call][lag - 1] = lag <= call % days ? shocks.data()[call - lag] : 0;
      }
    }
    network_.forward(parameters_.data(), tape_, 0, shocks.size());
    Matrix prices = Matrix::Zero(shocks.rows(), days + 1);
    for (Index call = 0; call < shocks.size(); ++call) {
      const double change = daily_unit * std::exp(*tape_.values.back()[call]) * shocks.data()[call];
      prices(call / days, call % days + 1) = prices(call / days, call % days) + change;
    }
    return prices;
  }

  /// One step of Adam, from the gradient of the loss by the latest `prices`.
  void learn(const Matrix& prices, const Matrix& gradient, double rate) {
    for (Index path = 0; path < prices.rows(); ++path) {
      double later = 0;  // a return moves all later prices
      for (Index day = days; day > 0; --day) {
        later += gradient(path, day);
        *tape_.deltas.back()[path * days + day - 1] =
            later * (prices(path, day) - prices(path, day - 1));
      }
    }
    sigrep::Vector<double> total = sigrep::Vector<double>::Zero(size_);
    network_.transpose(parameters_.data(), transposes_);
    network_.backward(transposes_, tape_, 0, prices.rows() * days);
    network_.add_gradient(tape_, 0, prices.rows() * days, total.data());
    adam_.step(parameters_, total, {.learning_rate = rate});
  }

 private:
  static constexpr Index memory = 10;

  Index size_ = 0;
  sigrep::Mlp network_;
  sigrep::Vector<double> parameters_;
  sigrep::MlpTape<double> tape_;
  sigrep::MlpTransposes<double> transposes_;
  sigrep::Adam<double> adam_;
};

/// The features of price paths after lead-lag, and their backward pass.
class Critic {
 public:
  Critic(bool use_reservoir, std::uint64_t seed)
      : use_reservoir_(use_reservoir), reservoir_({.seed = seed}) {}

  Matrix features(const Matrix& prices) const {
    const auto paths = sigrep::transformed(batch(prices), transform());
    return use_reservoir_ ? sigrep::final_states(reservoir_, paths) : sigrep::signatures<4>(paths);
  }

  Matrix backward(const Matrix& prices, const Matrix& features, const Matrix& cotangents) const {
    const auto paths = sigrep::transformed(batch(prices), transform());
    const auto inner = use_reservoir_ ? sigrep::final_states_backward(reservoir_, paths, cotangents)
                                      : sigrep::signatures_backward<4>(paths, features, cotangents);
    const auto gradient = sigrep::transformed_backward(batch(prices), transform(), inner);
    return Matrix::Map(gradient.data(), prices.rows(), prices.cols());
  }

 private:
  static sigrep::BatchView<double, 1> batch(const Matrix& prices) {
    return {prices.data(), prices.rows(), prices.cols()};
  }
  static sigrep::Composed<sigrep::Scale, sigrep::LeadLag> transform() {
    return sigrep::Scale(0.1 / daily_unit) | sigrep::LeadLag{};
  }

  bool use_reservoir_;
  sigrep::ShiftReservoir<double, 2, 32> reservoir_;
};

/// Lowers the squared distance between the mean features of the generator and of the market, in
/// the metric that whitens the market's. Returns it for each step.
std::vector<double> train(Generator& generator, const Critic& critic, const Matrix& market,
                          Index steps, sigrep::Random& random) {
  constexpr Index batch_size = 512;
  const Matrix real = critic.features(market);
  const Row target = real.colwise().mean();
  const Matrix centred = real.rowwise() - target;
  Eigen::MatrixXd covariance = centred.transpose() * centred / static_cast<double>(real.rows());
  covariance.diagonal().array() += 1e-4 * covariance.diagonal().mean();
  const Eigen::LLT<Eigen::MatrixXd> metric(covariance);

  std::vector<double> losses;
  for (Index step = 0; step < steps; ++step) {
    const Matrix prices = generator.prices(draw_shocks(batch_size, random));
    const Matrix features = critic.features(prices);
    // Each half of the batch takes its direction from the other, so that the gradient is unbiased
    // and does not favour a calm generator.
    constexpr Index half = batch_size / 2;
    const Row first = features.topRows(half).colwise().mean() - target;
    const Row second = features.bottomRows(half).colwise().mean() - target;
    Matrix cotangents(batch_size, features.cols());
    cotangents.topRows(half).rowwise() = Row(metric.solve(second.transpose())) / half;
    cotangents.bottomRows(half).rowwise() = Row(metric.solve(first.transpose())) / half;
    losses.push_back(first.dot(cotangents.row(0)) * half);
    const double progress = (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
    generator.learn(prices, critic.backward(prices, features, cotangents),
                    0.01 * sigrep::one_cycle(progress));
  }
  return losses;
}

Matrix returns_of(const Matrix& prices) { return prices.rightCols(days) - prices.leftCols(days); }

/// The correlation of a return with the size of the return `lag` days later.
double leverage(const Matrix& prices, Index lag) {
  const Matrix returns = returns_of(prices);
  Eigen::ArrayXXd now = returns.leftCols(days - lag);
  Eigen::ArrayXXd later = returns.rightCols(days - lag).cwiseAbs();
  now -= now.mean();
  later -= later.mean();
  return (now * later).sum() / std::sqrt(now.square().sum() * later.square().sum());
}

Plot sample_plot(const std::string& title, const Matrix& prices) {
  Plot plot({.title = title, .x_label = "Day", .y_label = "Price"});
  for (Index path = 0; path < 8; ++path) {
    plot.line(Row::LinSpaced(days + 1, 0, days), Row(100 * prices.row(path).array().exp()));
  }
  return plot;
}

}  // namespace

int main(int argc, char** argv) {
  Index steps = 400;
  bool use_reservoir = false;
  Experiment experiment("generator",
                        "Trains a generator of price paths by matching the mean signature of a "
                        "market whose volatility rises after falls.");
  experiment.option("--steps", &steps, "Steps of Adam");
  experiment.option("--reservoir", &use_reservoir, "Match a reservoir's states instead");
  return experiment.run(argc, argv, [&] {
    sigrep::require(steps >= 1 && steps <= 1'000'000, "steps: expected 1 ... 1000000, got ", steps);
    sigrep::Random random(experiment.seed());
    Generator generator(random);
    const Matrix test_shocks = draw_shocks(10'000, random);
    const Matrix market = market_prices(test_shocks);
    const Matrix untrained = generator.prices(test_shocks);
    const std::vector<double> losses =
        train(generator, Critic(use_reservoir, experiment.seed()),
              market_prices(draw_shocks(20'000, random)), steps, random);
    const Matrix trained = generator.prices(test_shocks);

    Table table({"Paths", "Daily volatility, %", "Kurtosis", "Leverage"});
    Plot by_lag({.title = "Leverage",
                 .x_label = "Lag, days",
                 .y_label = "Correlation of r with later |r|"});
    const auto report = [&](const std::string& name, const Matrix& prices, int color) {
      const Eigen::ArrayXXd squares = returns_of(prices).array().square();
      const double volatility = 100 * std::sqrt(squares.mean());
      const double kurtosis = squares.square().mean() / squares.mean() / squares.mean();
      Row curve(12);
      for (Index lag = 1; lag <= curve.size(); ++lag) curve[lag - 1] = leverage(prices, lag);
      table.add({name, fixed(volatility), fixed(kurtosis), fixed(curve[0], 3)});
      experiment.record(name + "_volatility", volatility);
      experiment.record(name + "_kurtosis", kurtosis);
      experiment.record(name + "_leverage", curve[0]);
      by_lag.line(Row::LinSpaced(12, 1, 12), curve,
                  {.label = name, .color = color, .markers = true});
    };
    report("market", market, ink);
    report("untrained", untrained, 1);
    report("trained", trained, 0);
    std::cout << table;

    Plot loss(
        {.title = "Training", .x_label = "Step", .y_label = "Squared distance of mean features"});
    loss.line(Row::LinSpaced(steps, 1, static_cast<double>(steps)), losses);
    experiment.save("generator.svg",
                    {sample_plot("Market", market),
                     sample_plot("Generator, on the same shocks", trained), by_lag, loss});
  });
}
