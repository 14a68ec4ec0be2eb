#pragma once

#include <sigrep/algebra.hpp>
#include <sigrep/data/batch.hpp>
#include <sigrep/data/encoder.hpp>
#include <sigrep/signature/signature.hpp>
#include <sigrep/signature/step.hpp>
#include <sigrep/signature/stream.hpp>
