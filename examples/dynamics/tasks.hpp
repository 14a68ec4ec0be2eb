#pragma once

#include <sigrep/core/random.hpp>
#include <sigrep/data/batch.hpp>

namespace dynamics {

/// Controls, and what they drive: a row of targets for each path, or for each point.
template <int Dim>
struct Data {
  sigrep::RaggedBatch<double, Dim> paths{};
  sigrep::RowMatrix<double> targets{};
};

/// dY = Y (2 - Y^2) dt + dW from 1, in 100 Euler steps on [0, 1]. The control is (t, W).
Data<2> double_well(sigrep::Index count, sigrep::Random random);

/// dY = dW x Y from e3, in 32 exact rotations on [0, 1]. The target is the last Y.
Data<3> rolling_sphere(sigrep::Index count, sigrep::Random random);

/// The sphere driven by three hidden directions of dU = L dZ + 0.02 dW, or of an isotropic U.
Data<20> hidden_factors(sigrep::Index count, sigrep::Random random, bool isotropic);

/// dY = Theta (1 - Y) dt + dB from 1 in 20 dimensions, with Theta_ij = min(i, j) / max(i, j) and a
/// fractional B with H = 0.3, in 100 Euler steps on [0, 1]. The control is (t, B).
Data<21> fractional_ou(sigrep::Index count, sigrep::Random random);

/// The three principal directions of the paths' steps, as columns.
Eigen::Matrix<double, 20, 3> principal_directions(const Data<20>& data);

/// With a target at each point, the mean over paths of sum error^2 / sum y^2. With one for each
/// path, the mean squared error over the variance.
double error_of(const sigrep::RowMatrix<double>& predicted, const sigrep::RowMatrix<double>& truth,
                sigrep::Index paths);

}  // namespace dynamics
