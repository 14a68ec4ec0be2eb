#pragma once

#include <sigrep/display/plot.hpp>

namespace example {

using sigrep::display::Axes;
using sigrep::display::ink;
using sigrep::display::Plot;
using sigrep::display::Style;
using sigrep::display::Values;

}  // namespace example
