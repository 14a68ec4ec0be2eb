#pragma once

#include <sigrep/io/read_series.hpp>

#include "support/test.hpp"

namespace sigrep::test {

inline io::SeriesTable read(const std::string& text, io::SeriesLayout layout = {}) {
  if (layout.time.empty()) layout.time = "t";
  return io::read_series(io::Csv(text, "f.csv", layout.keys()), layout);
}

/// Every reading, exactly, as "id: time channel=value ...".
inline std::string listed(const io::SeriesTable& table) {
  std::string list;
  for (std::size_t i = 0; i < table.series.size(); ++i) {
    list += table.ids[i] + ':';
    for (Index row = 0; row < table.series[i].size(); ++row) {
      list += ' ' + io::csv_cell(table.series[i].time(row));
      for (const auto& [channel, value] : table.series[i].readings(row)) {
        list += concat(' ', channel, '=', io::csv_cell(value));
      }
    }
    list += ';';
  }
  return list;
}

inline std::string listed(const std::string& text, const io::SeriesLayout& layout = {}) {
  return listed(read(text, layout));
}

/// The times of a file with these cells in its time column.
inline std::vector<double> times_of(const std::vector<std::string>& cells,
                                    const io::CsvFormat& format = {}) {
  std::string text = "t\tx\n";
  for (const std::string& cell : cells) text += cell + "\t1\n";
  const io::SeriesTable table = read(text, {.format = format});
  return {table.series[0].times().begin(), table.series[0].times().end()};
}

inline void check_refused(const std::string& text, const std::string& cause,
                          const io::SeriesLayout& layout = {}) {
  check_error([&] { read(text, layout); }, cause);
}

}  // namespace sigrep::test
