#include <sigrep/learn/adam.hpp>
#include <sigrep/learn/mlp.hpp>

#include "support/test.hpp"

using namespace sigrep;
using namespace sigrep::test;

TEST_CASE("a network is its matrix products and activations") {
  const Nonlinearity kind = GENERATE(Nonlinearity::silu, Nonlinearity::tanh);
  const Index rows = GENERATE(1, 11);
  Index size = 0;
  const Mlp mlp(
      {.state = 3, .extras = 2, .hidden = 37, .layers = 1, .outputs = 4, .nonlinearity = kind},
      size);
  CHECK(mlp.parameter_count() == 6 * 37 + 38 * 4);
  Random random(1);
  Eigen::VectorXd parameters(size);
  random.fill_normal(parameters);
  const auto first = RowMatrix<double>::Map(parameters.data(), 6, 48).leftCols(37);
  const auto second = RowMatrix<double>::Map(parameters.data() + 6 * 48, 38, 16).leftCols(4);

  MlpTape<double> tape = mlp.make_tape<double>(rows);
  for (Index row = 0; row < rows; ++row) random.fill_normal(tape.values[0].array(row));
  CHECK(allocations_in([&] { mlp.forward(parameters.data(), tape, 0, rows); }) == 0);
  for (Index row = 0; row < rows; ++row) {
    Eigen::RowVectorXd hidden = first.row(5);
    for (Index at = 0; at < 5; ++at) hidden += tape.values[0][row][at] * first.row(at);
    for (double& x : hidden) x = kind == Nonlinearity::tanh ? std::tanh(x) : x / (1 + std::exp(-x));
    Eigen::RowVectorXd output = second.row(37);
    for (Index at = 0; at < 37; ++at) output += hidden[at] * second.row(at);
    CHECK(relative_error(tape.values[2].array(row).matrix(), output.transpose()) < 1e-13);
  }
}

TEST_CASE("dropout removes its share of the units and keeps their mean") {
  PaddedRows<float> values(100, 200);
  for (Index row = 0; row < 200; ++row) values.array(row).setOnes();
  PaddedRows<float> slopes = values;
  detail::drop_units(200, 100, rows_at(values), rows_at(slopes), {.rate = 0.25, .key = 3});
  double dropped = 0;
  double sum = 0;
  for (Index row = 0; row < 200; ++row) {
    dropped += static_cast<double>((values.array(row) == 0).count());
    sum += values.array(row).sum();
  }
  CHECK(std::abs(dropped / 20'000 - 0.25) < 0.01);
  CHECK(std::abs(sum / 20'000 - 1) < 0.015);
  CHECK((values.array(0) == slopes.array(0)).all());
  CHECK((values.array(0) != values.array(1)).any());
}

TEST_CASE("Adam takes the steps of its formula, from a clipped gradient") {
  Adam<double> adam(2);
  Eigen::VectorXd x = Eigen::Vector2d(1, 1);
  adam.step(x, Eigen::Vector2d(30, -40), {.learning_rate = 0.1});
  CHECK(relative_error(x, Eigen::Vector2d(0.9, 1.1)) < 1e-7);
  adam.step(x, Eigen::Vector2d(0.3, 0), {.learning_rate = 0.1});
  const double mean = (0.09 * 0.6 + 0.1 * 0.3) / (1 - 0.9 * 0.9);
  const double square = (0.0099 * 0.36 + 0.01 * 0.09) / (1 - 0.99 * 0.99);
  CHECK(std::abs(x[0] - (0.9 - 0.1 * mean / std::sqrt(square))) < 1e-7);
}

TEST_CASE("Adam's root is exactly rounded, and so the same on every CPU") {
  // Without memory a step is g / sqrt(g * g), which in IEEE arithmetic is exactly 1.
  Adam<float> adam(1000);
  Eigen::VectorXf x = Eigen::VectorXf::Zero(1000);
  adam.step(x, Eigen::VectorXf::LinSpaced(1000, 1, 2),
            {.learning_rate = 1, .clip = 1e9, .beta1 = 0, .beta2 = 0});
  CHECK((x.array() != -1).count() == 0);
}

TEST_CASE("the one-cycle schedule rises to its peak and falls to zero") {
  CHECK(std::abs(one_cycle(0.05) - 0.5) < 1e-12);
  CHECK(std::abs(one_cycle(0.1) - 1) < 1e-12);
  CHECK(std::abs(one_cycle(0.55) - 0.5) < 1e-12);
  CHECK(one_cycle(1) < 1e-12);
}
