#pragma once

#include <sigrep/kernel/fit_scale.hpp>
#include <sigrep/kernel/gram.hpp>
#include <sigrep/kernel/kernel_ridge.hpp>
#include <sigrep/kernel/mmd.hpp>
#include <sigrep/kernel/two_sample.hpp>
