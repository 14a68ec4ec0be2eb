#pragma once

#include <string>
#include <vector>

#include "forecast/commands.hpp"
#include "forecast/data.hpp"
#include "forecast/model.hpp"

namespace forecast {

/// What `predict` is asked. The last series is empty, and stands for each id that the data lacks.
struct Questions {
  std::vector<sigrep::Series> series;  ///< With the values known ahead that the queries bring.
  std::vector<std::string> ids;
  Queries queries;
  std::vector<std::size_t> series_of;      ///< For each query.
  std::vector<std::vector<double>> times;  ///< For each series, in the order of the queries.
};

/// Reads the data and the queries of --at, or makes those of --next.
Questions read_questions(const Arguments& arguments, const sigrep::io::TensorFile& file,
                         const Model& model);

}  // namespace forecast
