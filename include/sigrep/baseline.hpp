#pragma once

#include <sigrep/baseline/describe.hpp>
#include <sigrep/baseline/filter.hpp>
#include <sigrep/baseline/fit.hpp>
#include <sigrep/baseline/timetable.hpp>
