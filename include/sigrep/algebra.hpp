#pragma once

#include <sigrep/algebra/kernels.hpp>
#include <sigrep/algebra/outer.hpp>
#include <sigrep/algebra/series.hpp>
#include <sigrep/algebra/shape.hpp>
#include <sigrep/algebra/tensor.hpp>
#include <sigrep/algebra/word.hpp>
