#pragma once

#include <sigrep/forecaster/model.hpp>
#include <sigrep/io/safetensors.hpp>
#include <sigrep/io/static_coding.hpp>
#include <string>
#include <vector>

namespace forecast {

/// A forecaster with the columns that it reads. Its channels are those of the layout, and then
/// those that the coding makes of the static columns.
struct Model {
  sigrep::Forecaster<> forecaster;
  sigrep::io::SeriesLayout layout;
  sigrep::io::StaticCoding coding;
  std::string training{};  ///< How it was trained, in words.

  static Model load(sigrep::io::TensorFile& file);
  void save(const std::string& file) const;

  bool calendar() const { return layout.format.clock == sigrep::io::Clock::calendar; }

  /// The layout's channels that have this role.
  std::vector<sigrep::Index> channels(sigrep::Role role) const;

  /// A line for each of the layout's channels: what the baseline chose, and what the network adds.
  std::string description() const;
};

}  // namespace forecast
