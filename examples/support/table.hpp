#pragma once

#include <sigrep/display/numbers.hpp>
#include <sigrep/display/table.hpp>

namespace example {

using sigrep::display::fixed;
using sigrep::display::scientific;
using sigrep::display::significant;
using sigrep::display::Table;

}  // namespace example
