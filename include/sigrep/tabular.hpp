#pragma once

#include <sigrep/forecaster.hpp>
#include <sigrep/io.hpp>
#include <sigrep/tabular/model.hpp>
#include <sigrep/tabular/questions.hpp>
#include <sigrep/tabular/task.hpp>

/// \namespace sigrep::tabular
/// The forecaster on named columns: all that the `forecast` tool and Python's `Forecaster` do.
