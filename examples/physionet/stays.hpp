#pragma once

#include <filesystem>
#include <sigrep/data/series.hpp>
#include <string>
#include <vector>

namespace physionet {

using sigrep::Index;

/// The 41 variables of the PhysioNet/CinC Challenge 2012. The first four are recorded at admission.
extern const std::vector<std::string> channel_names;
inline constexpr int channel_count = 41;

/// Forecasts read the first day and are scored on the second. Times are seconds since admission.
inline constexpr double first_day = 24 * 3600;

/// One stay in intensive care, with every reading as the file gives it.
struct Stay {
  long record;
  sigrep::Series series;
};

/// The stays in set-a/ and set-b/ under `folder`, by record number.
std::vector<Stay> read_stays(const std::filesystem::path& folder);

/// The range of each channel over some stays. A model gets that of the training stays only.
class Ranges {
 public:
  explicit Ranges(const std::vector<Stay>& stays);

  /// The largest reading, by which the metric divides a channel.
  double scale(Index channel) const { return scales_[channel]; }

  /// The series for a model to read: without the -1 that means unknown, and with slips of the
  /// keyboard, such as pH 735, pulled into the range of all but the rarest readings.
  sigrep::Series cleaned(const sigrep::Series& series) const;

 private:
  Eigen::Array<double, channel_count, 1> scales_, lowest_, highest_;
};

}  // namespace physionet
