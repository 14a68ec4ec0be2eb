#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/display/dates.hpp>
#include <sigrep/display/numbers.hpp>
#include <sigrep/io/series_table.hpp>
#include <span>
#include <string>

namespace forecast {

/// Writes times that the tool has made, so that it reads them back: as numbers, or in ISO 8601 and
/// the data's zone. Data with several zones gets UTC.
class TimeWriter {
 public:
  /// `all` are the times that will be written. If they are all midnight, only dates are.
  TimeWriter(const sigrep::io::SeriesTable& data, std::span<const double> all)
      : zone_(data.zone()) {
    if (data.clock != sigrep::io::Clock::calendar) return;
    const auto midnight = [&](double time) { return std::fmod(time + zone_, 86'400) == 0; };
    format_ = data.zones.size() < 2 && std::ranges::all_of(all, midnight) ? "%F" : "%FT%T";
    if (data.zones.empty() || format_ == "%F") return;
    format_ += zone_ == 0
                   ? "Z"
                   : (zone_ > 0 ? '+' : '-') + sigrep::display::format_date(std::abs(zone_), "%R");
  }

  std::string operator()(double time) const {
    return format_.empty() ? sigrep::display::significant(time, 15)
                           : sigrep::display::format_date(time + zone_, format_.c_str());
  }

 private:
  double zone_;
  std::string format_;
};

}  // namespace forecast
