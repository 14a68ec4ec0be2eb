#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <string>

#include "support/dates.hpp"
#include "support/table.hpp"

namespace forecast {

/// Writes times that the tool has made, so that it reads them back: as numbers, or in ISO 8601 and
/// the data's zone. Data with several zones gets UTC.
class TimeWriter {
 public:
  /// `all` are the times that will be written. If they are all midnight, only dates are.
  TimeWriter(bool calendar, const std::set<int>& zones, std::span<const double> all)
      : zone_(zone_of(zones)) {
    if (!calendar) return;
    const auto midnight = [&](double time) { return std::fmod(time + zone_, 86'400) == 0; };
    format_ = zones.size() < 2 && std::ranges::all_of(all, midnight) ? "%F" : "%FT%T";
    if (zones.empty() || format_ == "%F") return;
    format_ +=
        zone_ == 0 ? "Z" : (zone_ > 0 ? '+' : '-') + example::format_date(std::abs(zone_), "%R");
  }

  /// The seconds by which the written times are ahead of UTC.
  static double zone_of(const std::set<int>& zones) {
    return zones.size() == 1 ? *zones.begin() : 0;
  }

  std::string operator()(double time) const {
    return format_.empty() ? example::significant(time, 15)
                           : example::format_date(time + zone_, format_.c_str());
  }

 private:
  double zone_;
  std::string format_;
};

}  // namespace forecast
