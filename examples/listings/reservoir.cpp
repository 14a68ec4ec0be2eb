#include <cmath>
#include <iostream>
#include <sigrep/reservoir.hpp>

void reservoir_listings() {
  sigrep::RaggedBatch<double, 3> train;
  sigrep::Vector<double> targets(50);
  for (sigrep::Random random(1); train.size() < targets.size();) {
    sigrep::Path<double, 3> path(8, 3);
    random.fill_normal(path);
    targets[train.size()] = path.col(0).dot(path.col(1));
    train.push_back(path);
  }
  const auto& test = train;
  const sigrep::Path<double, 2> path{{0, 0}, {0.3, 0}, {0.3, 0.2}};

  // [reservoir_fit]
  sigrep::ShiftReservoir<double, 3, 128> reservoir({.seed = 7});
  auto model = sigrep::fit_readout(reservoir, train, targets);  // scales, penalty and weights
  auto predictions = model.predict(test);
  // [/reservoir_fit]

  // [reservoir_parts]
  sigrep::RandomizedSignature<double, 3, 128> dense({.seed = 7});
  dense.set_scales(sigrep::fit_scales(train));
  auto readout = sigrep::fit_ridge(sigrep::final_states(dense, train), targets);

  dense.push({0.0, 1.5, 2.0});  // a live feed: the first point starts the path
  dense.push({0.1, 1.4, 2.2});
  auto now = readout.predict(dense.features().transpose());
  // [/reservoir_parts]

  // [reservoir_backward]
  sigrep::ShiftReservoir<double> sized({.dim = 3, .size = 128}, {.seed = 7});
  auto features = sigrep::final_states(sized, train);
  auto gradients = sigrep::final_states_backward(sized, train, 2 * features);  // a row per point
  // [/reservoir_backward]

  // [reservoir_fields]
  auto pendulum = [](const auto& y, const sigrep::Point<double, 2>& du) {
    using std::sin;
    auto change = y;
    change << y[1] * du[0], du[1] - sin(y[0]) * du[0];
    return change;
  };
  const Eigen::Vector2d start(1, 0);
  auto states = sigrep::solve_cde(pendulum, start, path, {sigrep::CdeMethod::rk4});
  auto map = sigrep::splitting_map<2, 4>(pendulum, start);
  Eigen::Vector2d nearly_last = map * sigrep::signature<4>(path).coeffs();
  // [/reservoir_fields]

  // [reservoir_family]
  auto fields = sigrep::fields_of(sigrep::RandomizedSignature<double, 2, 2>({.seed = 1}));
  auto family = sigrep::family_over_biases(fields, start, /*count=*/24, /*seed=*/2);
  auto signature = sigrep::recover_signature<4>(family, path);
  // [/reservoir_family]

  std::cout << predictions(0, 0) << ' ' << now << '\n'
            << states.bottomRows(1) << " is near " << nearly_last.transpose() << '\n'
            << signature[{0, 1}] << gradients << '\n';
}
