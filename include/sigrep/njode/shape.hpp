#pragma once

#include <cstdint>
#include <sigrep/learn/nonlinearity.hpp>

namespace sigrep {

/// How the latent state moves between observations.
enum class NjodeSolver {
  euler,  ///< First order, one call of f per step.
  heun,   ///< Second order, two calls.
};

/// What the networks read beside the latent state and the encoder, and how Y is formed.
enum class NjodeInputs {
  /// Equation (1) as written: t, tau and X_0, with Y = g(H) measured from X_0.
  equation,
  /// Also each channel's last value, mask and age, and logarithmic clocks. Y is the last value plus
  /// a correction. None of these carries older values, so memory needs an encoder or recurrence.
  last_value,
  /// Also each channel's previous value, running mean and recent mean, which g blends into Y.
  summaries,
};

/// The structure of a PD-NJ-ODE.
struct NjodeShape {
  int dim = 1;             ///< The number of channels.
  int latent = 32;         ///< The size of the state H.
  int hidden = 64;         ///< The width of each hidden layer.
  int layers = 2;          ///< The hidden layers of the drift f and of the jump rho.
  int readout_layers = 0;  ///< The hidden layers of the readout g.
  Nonlinearity activation = Nonlinearity::silu;  ///< Of all hidden layers.
  bool recurrent = true;                         ///< Whether rho reads the state before the jump.
  NjodeSolver solver = NjodeSolver::euler;       ///< The scheme between observations.
  NjodeInputs inputs = NjodeInputs::summaries;   ///< What the networks read.
  bool variance = true;                          ///< Whether g also gives standard deviations.
};

/// The run-time settings of a PD-NJ-ODE.
struct NjodeOptions {
  std::uint64_t seed = 0;  ///< Draws the first weights.
  double dropout = 0;      ///< The share of hidden units switched off in training.
  double step = 0;         ///< The solver's first step after an observation; 0 fits it to the data.
  double step_growth = 2;  ///< Each step is this many times the one before; 1 gives an even grid.
};

}  // namespace sigrep
