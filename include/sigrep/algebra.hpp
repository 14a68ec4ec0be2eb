#pragma once

#include <sigrep/algebra/checks.hpp>
#include <sigrep/algebra/coefficients.hpp>
#include <sigrep/algebra/kernels.hpp>
#include <sigrep/algebra/lie.hpp>
#include <sigrep/algebra/lyndon.hpp>
#include <sigrep/algebra/outer.hpp>
#include <sigrep/algebra/rows.hpp>
#include <sigrep/algebra/series.hpp>
#include <sigrep/algebra/shape.hpp>
#include <sigrep/algebra/tables.hpp>
#include <sigrep/algebra/tensor.hpp>
#include <sigrep/algebra/word.hpp>
