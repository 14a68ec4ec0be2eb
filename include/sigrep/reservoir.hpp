#pragma once

#include <sigrep/learn/ridge_classifier.hpp>
#include <sigrep/reservoir/activations.hpp>
#include <sigrep/reservoir/family.hpp>
#include <sigrep/reservoir/fields.hpp>
#include <sigrep/reservoir/flow_backward.hpp>
#include <sigrep/reservoir/jl.hpp>
#include <sigrep/reservoir/projected.hpp>
#include <sigrep/reservoir/q_norm.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/readout.hpp>
#include <sigrep/reservoir/scales.hpp>
#include <sigrep/reservoir/sketch.hpp>
#include <sigrep/reservoir/solver.hpp>
#include <sigrep/reservoir/splitting.hpp>
#include <sigrep/reservoir/states.hpp>
