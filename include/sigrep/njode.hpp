#pragma once

// The talk's model, and the Forecaster that is built on it.

#include <sigrep/forecaster.hpp>
#include <sigrep/njode/model.hpp>
