#include "physionet/stays.hpp"

#include <algorithm>
#include <sigrep/io/read_series.hpp>

namespace physionet {

namespace fs = std::filesystem;

const std::vector<std::string> channel_names{
    "Age",      "Gender", "Height",    "ICUType",   "Weight",      "Albumin",    "ALP",
    "ALT",      "AST",    "Bilirubin", "BUN",       "Cholesterol", "Creatinine", "DiasABP",
    "FiO2",     "GCS",    "Glucose",   "HCO3",      "HCT",         "HR",         "K",
    "Lactate",  "Mg",     "MAP",       "MechVent",  "Na",          "NIDiasABP",  "NIMAP",
    "NISysABP", "PaCO2",  "PaO2",      "pH",        "Platelets",   "RespRate",   "SaO2",
    "SysABP",   "Temp",   "TroponinI", "TroponinT", "Urine",       "WBC"};

std::vector<Stay> read_stays(const fs::path& folder) {
  const sigrep::io::SeriesLayout layout{
      .time = "Time", .channels = channel_names, .name = "Parameter", .value = "Value"};
  std::vector<Stay> stays;
  for (const char* set : {"set-a", "set-b"}) {
    if (!is_directory(folder / set)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / set)) {
      const fs::path& file = entry.path();
      const std::string name = file.stem().string();
      if (file.extension() != ".txt" || name.find_first_not_of("0123456789") != name.npos) continue;
      auto series = sigrep::io::read_series(file, layout).series;
      if (!series.empty()) stays.push_back({std::stol(name), std::move(series[0])});
    }
  }
  sigrep::require(!stays.empty(), folder.string(), ": no records under set-a/ or set-b/");
  std::ranges::sort(stays, {}, &Stay::record);
  return stays;
}

Ranges::Ranges(const std::vector<Stay>& stays) {
  std::vector<std::vector<double>> values(channel_count);
  for (const Stay& stay : stays) {
    for (Index row = 0; row < stay.series.size(); ++row) {
      for (const auto& [channel, value] : stay.series.readings(row)) {
        if (value >= 0) values[channel].push_back(value);
      }
    }
  }
  for (int channel = 0; channel < channel_count; ++channel) {
    std::vector<double>& sorted = values[channel];
    if (sorted.empty()) sorted.push_back(0);
    std::ranges::sort(sorted);
    const std::size_t rare = sorted.size() / 2000;
    scales_[channel] = sorted.back() > 0 ? sorted.back() : 1;
    lowest_[channel] = sorted[rare];
    highest_[channel] = sorted[sorted.size() - 1 - rare];
  }
}

sigrep::Series Ranges::cleaned(const sigrep::Series& series) const {
  sigrep::Series result(channel_count);
  std::vector<sigrep::Reading> readings;
  for (Index row = 0; row < series.size(); ++row) {
    readings.clear();
    for (const auto& [channel, value] : series.readings(row)) {
      if (value < 0) continue;
      readings.push_back({channel, std::clamp(value, lowest_[channel], highest_[channel])});
    }
    result.push_back(series.time(row), readings);
  }
  return result;
}

}  // namespace physionet
