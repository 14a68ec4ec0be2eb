#pragma once

#include <array>
#include <locale>
#include <optional>
#include <sigrep/io/numbers.hpp>
#include <sigrep/io/text.hpp>
#include <sstream>
#include <string>
#include <string_view>

// g++ 12 falsely reports an overflow and an uninitialised value in this header.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

namespace sigrep::detail {

/// The date formats that are tried. The empty one is for a time of day alone.
inline constexpr std::array date_formats{
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%Y%m%d",   "%Y-%m",    "%d/%m/%Y", "%m/%d/%Y",
    "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y",  "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%y",
    "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%d-%b-%y", ""};

/// Reads dates of one format, and remembers the last, because neighbouring rows often share it.
class DateParser {
 public:
  explicit DateParser(std::string format) : format_(std::move(format)) {
    stream_.imbue(std::locale::classic());
  }

  const std::string& format() const { return format_; }

  /// The day's start in seconds since 1970.
  std::optional<double> operator()(std::string_view text) {
    if (text.empty() || format_.empty()) return text == format_ ? std::optional(0.0) : std::nullopt;
    if (text != last_text_) {
      last_text_ = text;
      last_value_ = parse();
    }
    return last_value_;
  }

 private:
  std::optional<double> parse() {
    const bool monthly = format_.find("%d") == format_.npos;
    stream_.clear();
    stream_.str(monthly ? last_text_ + " 1" : last_text_);
    date::year_month_day day{};
    date::from_stream(stream_, (monthly ? format_ + " %d" : format_).c_str(), day);
    if (stream_.fail() || stream_.rdbuf()->in_avail() > 0) return {};
    const int year = static_cast<int>(day.year());
    // Eight digits are a date only in the years where that is likelier than a count.
    const bool plausible = last_text_.size() == 8 && year >= 1900 && year < 2100;
    if (year < 1000 || (format_ == "%Y%m%d" && !plausible)) return {};
    return 86400.0 * date::sys_days(day).time_since_epoch().count();
  }

  std::string format_;
  std::istringstream stream_;
  std::string last_text_;
  std::optional<double> last_value_;
};

/// A cell split into its date, still as text, and what follows it.
struct Timestamp {
  std::string_view date;
  double seconds = 0;         ///< Since midnight, on the writer's clock.
  std::optional<int> zone{};  ///< Seconds ahead of UTC.
};

/// Takes `fewest` to two digits from the front of `text`; without them the result is 100.
inline int take_two_digits(std::string_view& text, int fewest = 2) {
  int value = 0;
  int count = 0;
  for (; count < 2 && !text.empty() && is_digit(text[0]); ++count, text.remove_prefix(1)) {
    value = 10 * value + (text[0] - '0');
  }
  return count >= fewest ? value : 100;
}

/// Z, UTC, GMT, +hh, +hhmm or +hh:mm, as seconds ahead of UTC.
inline std::optional<int> parse_zone(std::string_view text) {
  if (same_ignoring_case(text, "Z") || text == "UTC" || text == "GMT") return 0;
  const int sign = consume(text, "-") ? -1 : consume(text, "+") ? 1 : 0;
  const int hours = take_two_digits(text);
  const int minutes = consume(text, ":") || !text.empty() ? take_two_digits(text) : 0;
  if (sign == 0 || hours > 23 || minutes > 59 || !text.empty()) return {};
  return sign * (3600 * hours + 60 * minutes);
}

/// Splits "[DATE] h:mm[:ss[.fff]] [AM|PM] [ZONE]". It does not go through date::from_stream, which
/// reads fractions in the C library's locale, and takes ten times as long.
inline std::optional<Timestamp> split_timestamp(std::string_view cell) {
  const std::size_t colon = cell.find(':');
  if (colon == cell.npos) return Timestamp{cell};
  const std::size_t start = cell.find_last_of("Tt ", colon) + 1;
  Timestamp stamp{trim(cell.substr(0, start == 0 ? 0 : start - 1))};
  if (stamp.date.ends_with(',')) stamp.date.remove_suffix(1);
  std::string_view text = cell.substr(start);
  int hours = take_two_digits(text, 1);
  const int minutes = consume(text, ":") ? take_two_digits(text) : 100;
  std::optional<double> seconds = 0;
  if (consume(text, ":")) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,"));
    seconds = parse_unsigned(digits, digits.find(',') == digits.npos ? '.' : ',');
    text.remove_prefix(digits.size());
  }
  text = trim(text);
  const bool afternoon = same_ignoring_case(text.substr(0, 2), "PM");
  if (afternoon || same_ignoring_case(text.substr(0, 2), "AM")) {
    hours = hours < 1 || hours > 12 ? 100 : hours % 12 + (afternoon ? 12 : 0);
    text = trim(text.substr(2));
  }
  if (hours > 99 || minutes > 59 || !seconds || *seconds >= 61) return {};
  stamp.seconds = 3600 * hours + 60 * minutes + *seconds;
  if (!stamp.date.empty() && stamp.seconds > 86401) return {};
  if (text.empty()) return stamp;
  stamp.zone = parse_zone(text);
  return stamp.zone ? std::optional(stamp) : std::nullopt;
}

}  // namespace sigrep::detail
