#include "two_sample/samples.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <sigrep/data/transforms.hpp>
#include <sigrep/io/npy.hpp>
#include <sigrep/io/read_series.hpp>
#include <sigrep/process.hpp>

namespace two_sample {
namespace {

using namespace sigrep;

Sample from_array(const std::string& file) {
  const auto array = io::read_npy<double>(file);
  const io::Shape& shape = array.shape;
  require(shape.size() == 2 || shape.size() == 3, file,
          ": expected the axes (paths, points) or (paths, points, channels), got ", shape.size());
  require(!array.values.empty(), file, ": the array is empty");
  const BatchView<double> batch(array.values.data(), shape[0], shape[1],
                                shape.size() == 3 ? shape[2] : 1);
  Sample sample{file, {}, {}};
  for (Index path = 0; path < batch.size(); ++path) {
    require_finite_path(batch[path], concat(file, ", path ", path));
    sample.paths.emplace_back(add_time(batch[path]));
  }
  return sample;
}

/// A channel keeps its last value over a gap, and has its first value before that.
Path<double> path_of(const Series& series, const std::string& name,
                     const std::vector<std::string>& channels) {
  Path<double> path(series.size(), 1 + series.channels());
  std::vector<bool> seen(channels.size());
  for (Index row = 0; row < series.size(); ++row) {
    if (row > 0) path.row(row) = path.row(row - 1);
    path(row, 0) = series.time(row) - series.time(0);
    for (const auto& [channel, value] : series.readings(row)) {
      auto was_seen = seen[static_cast<std::size_t>(channel)];
      path.col(1 + channel).head(row + 1).tail(was_seen ? 1 : row + 1).setConstant(value);
      was_seen = true;
    }
  }
  for (std::size_t channel = 0; channel < seen.size(); ++channel) {
    require(seen[channel], name, ": no value of '", channels[channel], "'");
  }
  return path;
}

Sample from_table(const std::string& file, const io::SeriesLayout& layout) {
  const io::SeriesTable table = io::read_series(file, layout);
  for (const std::string& note : table.notes) std::cerr << note << '\n';
  Sample sample{file, table.channels, {}, table.clock};
  for (std::size_t path = 0; path < table.series.size(); ++path) {
    sample.paths.push_back(path_of(table.series[path],
                                   concat(file, ", path '", table.ids[path], "'"), table.channels));
  }
  return sample;
}

}  // namespace

Sample read_sample(const std::string& file, io::SeriesLayout layout,
                   const std::vector<std::string>& channels) {
  std::string extension = std::filesystem::path(file).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  require(extension != ".npz", file, ": expected one array; write it with numpy.save");
  require(extension != ".npy" || layout.channels.empty(), file, ": --channels is for CSV files");
  if (layout.channels.empty()) layout.channels = channels;
  Sample sample = extension == ".npy" ? from_array(file) : from_table(file, layout);
  require(sample.paths.size() >= 2, file, ": expected at least two paths, got ",
          sample.paths.size());
  return sample;
}

Sample simulated(double hurst, Index paths, Index steps, std::uint64_t seed) {
  Sample sample{concat("H = ", hurst), {}, {}};
  const Sampling sampling{.paths = paths, .steps = steps, .seed = seed};
  for (const auto& path : simulate(fractional_brownian_motion(hurst), sampling).paths) {
    sample.paths.emplace_back(add_time(path));
  }
  return sample;
}

}  // namespace two_sample
