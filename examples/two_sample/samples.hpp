#pragma once

#include <cstdint>
#include <sigrep/data/batch.hpp>
#include <sigrep/io/series_table.hpp>
#include <string>
#include <vector>

namespace two_sample {

/// Paths whose first column is the time since their start.
struct Sample {
  std::string name;
  std::vector<std::string>
      channels;  ///< Those after the time; none if the file does not name them.
  std::vector<sigrep::Path<double>> paths;
};

/// Reads an .npy file of (paths, points) or (paths, points, channels), or a CSV file of series.
Sample read_sample(const std::string& file, const sigrep::io::SeriesLayout& layout);

/// Fractional Brownian motion on [0, 1].
Sample simulated(double hurst, sigrep::Index paths, sigrep::Index steps, std::uint64_t seed);

}  // namespace two_sample
