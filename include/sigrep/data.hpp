#pragma once

#include <sigrep/data/batch.hpp>
#include <sigrep/data/encoder.hpp>
#include <sigrep/data/path.hpp>
#include <sigrep/data/scalers.hpp>
#include <sigrep/data/series.hpp>
#include <sigrep/data/splits.hpp>
#include <sigrep/data/transform_objects.hpp>
#include <sigrep/data/transforms.hpp>
#include <sigrep/data/windows.hpp>
