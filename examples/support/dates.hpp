#pragma once

#include <string>
#include <vector>

#include "support/scale.hpp"

namespace example {

/// Seconds since 1970 as text in a format of strftime, to the millisecond.
std::string format_date(double seconds, const char* format);

/// A handful of round dates or times of day between two such times.
std::vector<Tick> date_ticks(double low, double high);

}  // namespace example
