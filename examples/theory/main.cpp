// Checks the statements that lead from signatures to randomized signatures, and plots each.

#include <iostream>
#include <sigrep/core/error.hpp>

#include "support/experiment.hpp"
#include "theory/checks.hpp"

int main(int argc, char** argv) {
  example::Experiment experiment("theory",
                                 "Checks the theory of randomized signatures numerically.");
  return experiment.run(argc, argv, [&] {
    theory::Findings findings;
    theory::check_projections(findings, experiment.seed());
    theory::check_flows(findings, experiment.seed());

    example::Table table({"Statement", "Measured", "Expected", "Holds"});
    int failures = 0;
    for (const auto& [key, statement, value, low, high] : findings.checks) {
      const bool holds = value >= low && value <= high;
      table.add({statement, example::significant(value, 3), sigrep::concat(low, " to ", high),
                 holds ? "yes" : "NO"});
      experiment.record(key, value);
      if (!holds) ++failures;
    }
    std::cout << table;
    experiment.save("theory.svg", findings.plots);
    sigrep::require(failures == 0, failures, " of the checks failed");
  });
}
