#pragma once

// The whole library but for the opt-in io.hpp, display.hpp, tabular.hpp and mpi.hpp.

#include <sigrep/algebra.hpp>
#include <sigrep/baseline.hpp>
#include <sigrep/core.hpp>
#include <sigrep/data.hpp>
#include <sigrep/forecaster.hpp>
#include <sigrep/kernel.hpp>
#include <sigrep/learn.hpp>
#include <sigrep/njode.hpp>
#include <sigrep/process.hpp>
#include <sigrep/reservoir.hpp>
#include <sigrep/signature.hpp>

/// \namespace sigrep
/// Signatures, randomized signatures and the PD-NJ-ODE.
