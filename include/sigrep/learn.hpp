#pragma once

#include <sigrep/learn/adam.hpp>
#include <sigrep/learn/dense.hpp>
#include <sigrep/learn/mlp.hpp>
#include <sigrep/learn/nonlinearity.hpp>
#include <sigrep/learn/product.hpp>
#include <sigrep/learn/ridge.hpp>
#include <sigrep/learn/ridge_accumulator.hpp>
#include <sigrep/learn/ridge_basis.hpp>
#include <sigrep/learn/ridge_classifier.hpp>
#include <sigrep/learn/ridge_solver.hpp>
#include <sigrep/learn/rows.hpp>
