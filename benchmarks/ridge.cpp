// Ridge regression with three outputs. `each` is the time for one value of the features.

#include <sigrep/core/random.hpp>
#include <sigrep/learn/ridge.hpp>

#include "support/sweep.hpp"

namespace sigrep::bench {
namespace {

using Matrix = RowMatrix<double>;

bool add_shape(Index samples, Index features) {
  const Sweep sweep{concat(samples, " x ", features)};
  const auto add = [&](const char* row, const auto& prepare) {
    sweep.add_prepared(row, samples * features, [=] {
      Matrix x(samples, features);
      Matrix y(samples, 3);
      Random(1).fill_normal(x);
      Random(2).fill_normal(y);
      return prepare(x, y);
    });
  };
  const auto fit_with = [](const RidgeOptions& options) {
    return
        [=](const Matrix& x, const Matrix& y) { return [=] { return fit_ridge(x, y, options); }; };
  };
  const RidgeOptions fixed{.penalty = 1e-3, .threads = 1};
  add("fixed penalty", fit_with(fixed));
  add("validation rows", fit_with({.validation_rows = samples / 5, .threads = 1}));
  add("cross-validated", fit_with({.threads = 1}));
  add("predict", [=](const Matrix& x, const Matrix& y) {
    return [x, ridge = fit_ridge(x, y, fixed)] { return ridge.predict(x, serial); };
  });
  add("predict, row by row", [=](const Matrix& x, const Matrix& y) {
    return [x, ridge = fit_ridge(x, y, fixed)] {
      double sum = 0;
      for (Index row = 0; row < x.rows(); ++row) sum += ridge.predict(x.row(row), serial)(0, 0);
      return sum;
    };
  });
  return true;
}

[[maybe_unused]] const bool added = add_shape(100, 5) && add_shape(300'000, 5) &&
                                    add_shape(30'000, 37) && add_shape(3000, 300) &&
                                    add_shape(30'000, 300) && add_shape(300, 10'000);

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
