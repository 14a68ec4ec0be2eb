#include <iostream>
#include <sigrep/sigrep.hpp>

void readme_listings() {
  // [readme]
  const sigrep::Path<double, 2> path{{0, 0}, {1, 0}, {1, 1}};
  std::cout << sigrep::signature<3>(path)[{0, 1}] << '\n';  // an iterated integral: 1

  const auto data = sigrep::simulate(sigrep::fractional_brownian_motion(0.05), {.paths = 1000});
  sigrep::Forecaster<1> model;
  sigrep::fit(model, data.series, {.epochs = 10});

  auto filter = model.filter();  // online, and it never allocates
  filter.observe(0.0, Eigen::Vector<double, 1>(0.0));
  filter.observe(0.3, Eigen::Vector<double, 1>(1.2));
  std::cout << filter.predict(0.5).mean << '\n';
  // [/readme]
}
