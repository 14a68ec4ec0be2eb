#pragma once

#include <sigrep/process/gaussian.hpp>
#include <sigrep/process/markov.hpp>
#include <sigrep/process/simulate.hpp>
