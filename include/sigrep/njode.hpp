#pragma once

#include <sigrep/njode/evaluate.hpp>
#include <sigrep/njode/filter.hpp>
#include <sigrep/njode/model.hpp>
#include <sigrep/njode/predict.hpp>
#include <sigrep/njode/trainer.hpp>
