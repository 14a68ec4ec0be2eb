#pragma once

#include <cstdint>
#include <optional>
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
  std::optional<sigrep::io::Clock> clock{};  ///< Of a CSV file.
};

/// Reads an .npy file of (paths, points) or (paths, points, channels), or a CSV file of series.
/// Unless the layout names its channels, a CSV file is read for `channels`, or else for all.
Sample read_sample(const std::string& file, sigrep::io::SeriesLayout layout,
                   const std::vector<std::string>& channels = {});

/// Fractional Brownian motion on [0, 1].
Sample simulated(double hurst, sigrep::Index paths, sigrep::Index steps, std::uint64_t seed);

}  // namespace two_sample
