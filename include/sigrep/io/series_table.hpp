#pragma once

#include <optional>
#include <sigrep/data/series.hpp>
#include <string>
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
  std::string date_format{};     ///< The date without the time of day, such as "%d/%m/%Y".
  std::string usual_dates{};     ///< Another file's `date_format`, taken only where several fit.
  std::optional<Clock> clock{};  ///< Give a model's clock, so that its times and these agree.
};

/// Which columns of a CSV file hold what. In wide form each channel is a column. In long form,
/// chosen by `name` and `value`, each row holds one reading.
struct SeriesLayout {
  std::string time{};  ///< The column of times.
  std::string id{};    ///< The column that tells series apart; none for one series.
  std::vector<std::string> channels{};  ///< The channels to read, in order; none for all.
  std::string name{};                   ///< Long form: the column that names the channel.
  std::string value{};                  ///< Long form: the column of values.
  CsvFormat format{};                   ///< What the file may leave open.
};

/// The series in a CSV file. Nothing in it depends on the order of the rows.
struct SeriesTable {
  std::vector<std::string> channels;  ///< As the layout spells them, or else the file.
  std::vector<std::string> ids;       ///< Sorted by length, then by bytes.
  std::vector<Series> series;         ///< One for each id; empty if all its cells are missing.
  Clock clock = Clock::plain;         ///< What the times count.
  std::string date_format;            ///< How the dates were read; empty if there are none.
  std::vector<std::string> notes;     ///< What the user should hear, such as skipped columns.
};

}  // namespace sigrep::io
