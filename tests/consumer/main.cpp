// The main job: a signature, a reservoir with its readout, and a trained forecaster.

#include <cmath>
#include <iostream>
#include <sigrep/sigrep.hpp>

int main() try {
  const sigrep::Path<double, 2> corner{{0, 0}, {1, 0}, {1, 1}};
  sigrep::require(sigrep::signature<3>(corner)[{0, 1}] == 1, "the signature is wrong");

  const auto data = sigrep::simulate(sigrep::fractional_brownian_motion(0.1), {.paths = 400});
  sigrep::RaggedBatch<double, 2> paths;
  for (const auto& path : data.paths) paths.push_back(sigrep::add_time(0.1 * path.leftCols<1>()));
  const sigrep::Vector<double> integrals = sigrep::signatures<2>(paths).col(5);
  const sigrep::RandomizedSignature<double, 2, 32> reservoir({.seed = 7});
  const auto readout = sigrep::fit_ridge(sigrep::final_states(reservoir, paths), integrals);
  sigrep::require(readout.validation_error < 0.05, "the readout is poor");

  sigrep::Forecaster<1> model({.seed = 1});
  sigrep::fit(model, data.series, {.epochs = 5});
  auto filter = model.filter();
  filter.observe(0, Eigen::Matrix<double, 1, 1>(0.0));
  filter.observe(0.3, Eigen::Matrix<double, 1, 1>(1.0));
  const double forecast = filter.predict(0.5).mean[0];  // the truth is 0.57
  sigrep::require(std::abs(forecast - 0.57) < 0.3, "the forecast is poor: ", forecast);
  std::cout << "forecast " << forecast << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
