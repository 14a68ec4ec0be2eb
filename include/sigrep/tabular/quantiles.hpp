#pragma once

#include <algorithm>
#include <sigrep/core/error.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <vector>

namespace sigrep::tabular {

/// The levels of quantiles with the text that names their columns, as in "sales_q0.10".
struct Quantiles {
  std::vector<std::string> names;  ///< As the user typed them.
  std::vector<double> levels;      ///< Between 0 and 1.

  /// Throws unless the texts are distinct levels.
  explicit Quantiles(std::vector<std::string> texts = {}) : names(std::move(texts)) {
    for (const std::string& text : names) {
      const double level = detail::parse_unsigned(text, '.').value_or(0);
      require(level > 0 && level < 1,
              "quantiles: expected levels between 0 and 1, as in 0.1,0.9; got ",
              detail::shown(text));
      require(std::ranges::count(levels, level) == 0, "quantiles: ", text, " is named twice");
      levels.push_back(level);
    }
  }
};

}  // namespace sigrep::tabular
