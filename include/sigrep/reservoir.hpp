#pragma once

#include <sigrep/reservoir/activations.hpp>
#include <sigrep/reservoir/fields.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/solver.hpp>
#include <sigrep/reservoir/states.hpp>
