#pragma once

// Opt-in: training over MPI. Link the program with an MPI library, such as MPI::MPI_CXX.

#include <sigrep/mpi/fit.hpp>
#include <sigrep/mpi/world.hpp>

/// \namespace sigrep::mpi
/// Training over several processes.
