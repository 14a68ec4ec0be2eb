#pragma once

#include <sigrep/core/activation.hpp>
#include <sigrep/core/error.hpp>
#include <sigrep/core/extent.hpp>
#include <sigrep/core/fields.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/core/gemm.hpp>
#include <sigrep/core/lanes.hpp>
#include <sigrep/core/parallel.hpp>
#include <sigrep/core/random.hpp>
#include <sigrep/core/scalar.hpp>
#include <sigrep/core/storage.hpp>
#include <sigrep/core/transpose.hpp>
