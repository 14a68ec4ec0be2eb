#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <sigrep/data/series.hpp>
#include <sigrep/io/csv_header.hpp>
#include <string>
#include <variant>
#include <vector>

namespace sigrep::io {

/// What the times of a file count.
enum class Clock {
  plain,     ///< Numbers in the file's own unit, or seconds for a column of hh:mm:ss.
  calendar,  ///< Seconds since 1970 in UTC, from dates or from epoch times.
};

/// What a file may leave open. Each is worked out from the file unless it is given.
struct CsvFormat {
  char decimal = 0;              ///< The decimal mark, '.' or ','.
  std::string date_format{};     ///< As for strptime, such as "%d/%m/%Y" or "%Y%m%d%H".
  std::string usual_dates{};     ///< Another file's `date_format`, preferred wherever it fits.
  std::optional<Clock> clock{};  ///< Give a model's clock, so that its times and these agree.
  std::string encoding{};        ///< As iconv names it; by default the file must be UTF-8.
  std::set<int> usual_zones{};   ///< Another file's `zones`, for times that have none.
  char usual_decimal = 0;        ///< Another file's `decimal`; with ',' a time 1.234 is ambiguous.
};

/// Which columns hold what, each by its name, or in a file by its number from 1. In wide form each
/// channel is a column. In long form, chosen by `name` and `value`, each row holds one reading.
struct SeriesLayout {
  std::string time{};  ///< The column of times, or several, as "date,time" or "year,month,day".
  std::string id{};    ///< The column that tells series apart; none for one series.
  std::vector<std::string> channels{};      ///< The channels to read, in order; none for all.
  std::string name{};                       ///< Long form: the column that names the channel.
  std::string value{};                      ///< Long form: the column of values.
  CsvFormat format{};                       ///< What the file may leave open.
  std::vector<std::string> statics{};       ///< Columns that are constant per series; no channels.
  std::size_t most_channels = max_columns;  ///< A file with more is refused early.

  /// The columns other than channels, time first: those by which a Csv finds its header.
  std::vector<std::string> keys() const {
    std::vector<std::string> names{time, id, name, value};
    std::erase(names, "");
    names.insert(names.end(), statics.begin(), statics.end());
    return names;
  }
};

/// What a series has in a static column: nothing, a number, or text if the column has any.
using StaticValue = std::variant<std::monostate, double, std::string>;

/// The series in a CSV file or a frame. Nothing in it depends on the order of the rows.
struct SeriesTable {
  std::vector<std::string> channels;  ///< As the layout spells them, or else the file.
  std::vector<std::string> ids;       ///< Sorted by length, then by bytes.
  std::vector<Series> series;         ///< One for each id; empty if all its cells are missing.
  Clock clock = Clock::plain;         ///< What the times count.
  std::string date_format;            ///< How the dates were read; empty if there are none.
  std::vector<std::string> notes;     ///< What the user should hear, such as skipped columns.
  std::vector<std::vector<StaticValue>> statics{};  ///< By series, then as in the layout.
  std::set<int> zones{};  ///< The zones that the times state, in seconds ahead of UTC.
  char decimal = 0;       ///< The decimal mark of the times, or else of the first channel.
  SeriesLayout layout{};  ///< For more data of this kind: by name, with all that was settled.
  std::string name{};     ///< What messages call the data.

  /// The seconds by which the times were ahead of UTC, if they all state one zone; otherwise 0.
  int zone() const { return zones.size() == 1 ? *zones.begin() : 0; }

  /// For each channel, whether it has any reading.
  std::vector<bool> observed_channels() const {
    std::vector<bool> observed(channels.size());
    for (const Series& one : series) {
      for (Index row = 0; row < one.size(); ++row) {
        for (const Reading& reading : one.readings(row)) {
          if (reading.channel < std::ssize(channels))
            observed[static_cast<std::size_t>(reading.channel)] = true;
        }
      }
    }
    return observed;
  }

  /// `format` for a short file that goes with this one, such as queries. What that file leaves
  /// open about its times is settled as it was here.
  CsvFormat followed_by(CsvFormat format = {}) const {
    format.clock = format.clock.value_or(clock);
    if (!date_format.empty()) format.usual_dates = date_format;
    format.usual_zones = zones;
    format.usual_decimal = decimal;
    return format;
  }
};

}  // namespace sigrep::io
