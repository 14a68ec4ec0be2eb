#pragma once

#include <functional>
#include <sigrep/njode/predict.hpp>
#include <string>

#include "physionet/stays.hpp"

namespace physionet {

/// The defaults were chosen on the validation stays.
struct Settings {
  std::string encoder = "none";
  int epochs = 14;
  int members = 12;
  std::uint64_t seed = 0;
  bool defaults = false;  ///< Takes one default Forecaster in place of all the above.
};

/// Reads each stay's first day, and forecasts it at the time of each row of its second day.
using Forecaster = std::function<std::vector<sigrep::Forecasts>(const std::vector<Stay>&)>;

/// Trains PD-NJ-ODEs on both days of `train`. `validation` chooses the epoch of each.
Forecaster train_forecaster(const std::vector<Stay>& train, const std::vector<Stay>& validation,
                            const Ranges& ranges, const Settings& settings);

}  // namespace physionet
