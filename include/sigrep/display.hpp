#pragma once

#include <sigrep/display/dates.hpp>
#include <sigrep/display/numbers.hpp>
#include <sigrep/display/plot.hpp>
#include <sigrep/display/svg.hpp>
#include <sigrep/display/table.hpp>

/// \namespace sigrep::display
/// Numbers, dates and tables as text, and plots as SVG.
