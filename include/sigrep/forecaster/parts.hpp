#pragma once

#include <sigrep/baseline/model.hpp>
#include <sigrep/forecaster/error_laws.hpp>
#include <sigrep/forecaster/rules.hpp>

namespace sigrep::detail {

/// All that a Forecaster has fitted beside its networks. One of format version 1 has no baseline.
struct ForecasterParts {
  Baseline baseline;
  ForecasterRules rules;
  ErrorLaws errors;

  static void visit_fields(auto& self, auto&& visit) {
    if constexpr (Writable<decltype(self)>) {
      if (visit.version < 2) self = ForecasterParts();
    }
    if (visit.version < 2) return;
    visit("baseline", self.baseline);
    visit("forecaster_rules", self.rules);
    visit("errors", self.errors);
  }
};

}  // namespace sigrep::detail
