#pragma once

// Two signs that a column holds only a part of each time.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <sigrep/io/column_source.hpp>
#include <sigrep/io/series_builder.hpp>
#include <sigrep/io/time_of_day.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace sigrep::detail {

/// Whether times of day, in the file's order, run one way but for jumps back by most of a day.
bool passes_midnight(const ReadingRange auto& readings) {
  std::unordered_map<std::uint32_t, double> last;  // by channel, as long form may be sorted by name
  std::array<bool, 2> steps{}, jumps{};            // back and forth
  for (const TimedReading& reading : readings) {
    if (reading.time > 86400) return false;
    double& before = last.try_emplace(reading.channel, reading.time).first->second;
    const double change = reading.time - std::exchange(before, reading.time);
    if (change != 0) (std::abs(change) > 43200 ? jumps : steps)[change > 0 ? 1 : 0] = true;
  }
  return steps[0] != steps[1] && jumps[steps[0] ? 1 : 0];
}

/// Whether `column` differs between some rows that agree in the `keys`.
bool tells_apart(const io::ColumnSource auto& source, std::size_t column,
                 const std::vector<std::size_t>& keys) {
  std::unordered_map<std::string, std::string> seen;
  for (auto row = source.rows(); row.next();) {
    std::string key;
    for (const std::size_t part : keys) key.append(row.text(part)) += '\0';
    const std::string cell = row.text(column);
    if (seen.try_emplace(key, cell).first->second != cell) return true;
  }
  return false;
}

/// The columns that seem to hold the rest of the time: they have times of day or a name such as
/// "hour", and one of them tells apart rows that agree in the `keys`.
std::vector<std::size_t> finer_time_columns(const io::ColumnSource auto& source,
                                            const std::vector<std::size_t>& keys) {
  static constexpr std::array units{"quarter", "month", "week",   "day",    "mo",  "dy",
                                    "hour",    "hr",    "minute", "second", "time"};
  auto first = source.rows();
  first.next();
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < source.header().size() && columns.size() < units.size();
       ++column) {
    Timestamp unused;
    const bool of_time = std::ranges::count(units, lower(source.header()[column])) > 0 ||
                         read_time_of_day(first.text(column), false, unused);
    if (of_time && std::ranges::count(keys, column) == 0) columns.push_back(column);
  }
  while (!columns.empty() && !tells_apart(source, columns.back(), keys)) columns.pop_back();
  return columns;
}

}  // namespace sigrep::detail
