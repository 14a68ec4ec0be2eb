#pragma once

#include <sigrep/io/csv.hpp>
#include <sigrep/io/file.hpp>
#include <sigrep/io/frame.hpp>
#include <sigrep/io/model_file.hpp>
#include <sigrep/io/npy.hpp>
#include <sigrep/io/numbers.hpp>
#include <sigrep/io/read_series.hpp>
#include <sigrep/io/safetensors.hpp>
#include <sigrep/io/static_coding.hpp>
#include <sigrep/io/times.hpp>
#include <sigrep/io/ts.hpp>

/// \namespace sigrep::io
/// CSV, NumPy and model files.
