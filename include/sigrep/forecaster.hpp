#pragma once

#include <sigrep/baseline.hpp>
#include <sigrep/forecaster/backtest.hpp>
#include <sigrep/forecaster/distribution.hpp>
#include <sigrep/forecaster/model.hpp>
#include <sigrep/njode/evaluate.hpp>
#include <sigrep/njode/gradient.hpp>
#include <sigrep/njode/trainer.hpp>
