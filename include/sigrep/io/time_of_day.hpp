#pragma once

#include <cstddef>
#include <optional>
#include <sigrep/io/text.hpp>
#include <string_view>

namespace sigrep::detail {

/// A time as a cell gives it.
struct Timestamp {
  double day = 0;             ///< The day's start in seconds since 1970; 0 without a date.
  double seconds = 0;         ///< Since midnight, on the writer's clock.
  std::optional<int> zone{};  ///< Seconds ahead of UTC.

  /// In seconds since 1970 in UTC, for a writer whose clock was so many seconds `ahead`.
  double utc(int ahead) const { return (day - ahead) + seconds; }
};

/// What `take_number` gives where there is none. It is past the range of every field.
inline constexpr int no_number = 10000;

/// Takes `fewest` to `most` digits from the front of `text`.
inline int take_number(std::string_view& text, int fewest, int most) {
  int value = 0;
  int count = 0;
  for (; count < most && !text.empty() && is_digit(text[0]); ++count, text.remove_prefix(1)) {
    value = 10 * value + (text[0] - '0');
  }
  return count >= fewest ? value : no_number;
}

/// Drops `word` from the front of `text` if it is there in any letter case.
inline bool consume_word(std::string_view& text, std::string_view word) {
  if (!same_ignoring_case(text.substr(0, word.size()), word)) return false;
  text.remove_prefix(word.size());
  return true;
}

/// Takes seconds with their fraction, after a point or a comma.
inline double take_seconds(std::string_view& text, int fewest) {
  const std::string_view start = text;
  const int whole = take_number(text, fewest, 2);
  const bool fraction = text.size() > 1 && (text[0] == '.' || text[0] == ',') && is_digit(text[1]);
  if (whole == no_number || !fraction) return whole;
  const char mark = text[0];
  text.remove_prefix(1);
  take_while(text, is_digit);
  return parse_unsigned(start.substr(0, start.size() - text.size()), mark).value_or(no_number);
}

/// Takes AM or PM, if it is there, and gives `hours` on a clock of 24.
inline int take_half_day(std::string_view& text, int hours) {
  if (text.size() < 2) return hours;
  consume(text, "\xE2\x80\xAF");  // the narrow space that Unicode's formats put here
  const bool afternoon = consume_word(text, "PM") || consume_word(text, "p.m.");
  if (!afternoon && !consume_word(text, "AM") && !consume_word(text, "a.m.")) return hours;
  return hours < 1 || hours > 12 ? no_number : hours % 12 + (afternoon ? 12 : 0);
}

/// Takes Z, UTC, GMT, +hh, +hhmm, +hh:mm or UTC+h, as seconds ahead of UTC.
inline std::optional<int> take_zone(std::string_view& text) {
  if (consume_word(text, "Z")) return 0;
  const bool named = consume_word(text, "UTC") || consume_word(text, "GMT");
  const int sign = consume(text, "-") ? -1 : consume(text, "+") ? 1 : 0;
  if (sign == 0) return named ? std::optional(0) : std::nullopt;
  const int hours = take_number(text, named ? 1 : 2, 2);
  const bool more = consume(text, ":") || (!text.empty() && is_digit(text[0]));
  const int minutes = more ? take_number(text, 2, 2) : 0;
  if (hours > 23 || minutes > 59) return {};
  return sign * (3600 * hours + 60 * minutes);
}

/// Reads the end of a cell, which is empty or a zone, and returns whether it was one of those.
inline bool read_zone(std::string_view text, Timestamp& stamp) {
  text = trim(text);
  if (text.empty()) return true;
  stamp.zone = take_zone(text);
  // A name may follow the offset, as in "+0100 CET" and "+01:00[Europe/Paris]".
  const bool name = text.starts_with('[') || text.starts_with(" (") ||
                    (text.starts_with(' ') && starts_with_letter(text.substr(1)));
  return stamp.zone && (text.empty() || (name && lower(text.back()) != 'm'));  // not AM or PM
}

/// Reads "h:mm[:ss[.fff]] [AM|PM] [ZONE]", and after a date also "h" and "hhmm[ss[.fff]]".
/// Alone, the hours may run to 99.
inline bool read_time_of_day(std::string_view text, bool after_date, Timestamp& stamp) {
  int hours = take_number(text, 1, 2);
  int minutes = 0;
  double seconds = 0;
  const auto at_digit = [&] { return !text.empty() && is_digit(text[0]); };
  if (consume(text, ":")) {
    minutes = take_number(text, 2, 2);
    if (consume(text, ":")) seconds = take_seconds(text, 1);
  } else if (!after_date) {
    return false;
  } else if (at_digit()) {
    minutes = take_number(text, 2, 2);
    if (at_digit()) seconds = take_seconds(text, 2);
  }
  hours = take_half_day(text = trim(text), hours);
  stamp.seconds = 3600 * hours + 60 * minutes + seconds;
  return hours <= 99 && minutes <= 59 && seconds < 61 && (!after_date || stamp.seconds <= 86401) &&
         read_zone(text, stamp);
}

}  // namespace sigrep::detail
