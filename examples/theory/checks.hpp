#pragma once

#include <cstdint>
#include <sigrep/core/storage.hpp>
#include <string>
#include <vector>

#include "support/plot.hpp"

namespace theory {

using example::ink;
using example::Plot;
using Matrix = sigrep::RowMatrix<double>;
using Column = sigrep::Vector<double>;

/// One measured number, and the range in which its statement puts it.
struct Check {
  std::string key, statement;
  double value, low, high;
};

/// What the sections find.
struct Findings {
  std::vector<Check> checks;
  std::vector<Plot> plots;
};

/// The JL lemma, the Q-norm estimate, the r-Sig equation, its limit and the signature kernel.
void check_projections(Findings& findings, std::uint64_t seed);

/// The splitting theorem, the solvers, the transport equation, freeness and recovery.
void check_flows(Findings& findings, std::uint64_t seed);

}  // namespace theory
