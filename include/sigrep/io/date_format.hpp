#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <sigrep/core/error.hpp>
#include <sigrep/io/calendar.hpp>
#include <sigrep/io/text.hpp>
#include <sigrep/io/time_of_day.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::detail {

/// The format that says that numbers are epoch times.
inline constexpr std::string_view epoch_format = "%s";

/// Reads times in one format, written as for strptime. A space matches any punctuation. A format
/// that ends with the day may be followed by a time of day; the empty one is for that alone.
/// date::from_stream is not used: it has no quarters, reads fractions in the C library's locale,
/// and takes ten times as long.
class DateFormat {
 public:
  explicit DateFormat(std::string text) : text_(std::move(text)) {
    if (text_ == epoch_format) text_.clear();  // those are numbers, and not read here
    add_steps(text_);
    for (std::size_t i = 1; i < steps_.size(); ++i) {
      if (steps_[i - 1].is_in(numeric) && steps_[i].is_in(numeric)) {
        steps_[i - 1].padded = steps_[i].padded = true;
      }
    }
    has_date_ = has("YyG");
    has_day_ = has("dju");
    has_time_ = has("HIMS");
    require(has_date_ || !has("mbdjqV"), "the date format ", shown(text_), " has no year");
    require(has("p") || !has("I"), "the date format ", shown(text_), " has %I without %p");
  }

  const std::string& text() const { return text_; }
  bool has_date() const { return has_date_; }

  /// The last date that was read, which neighbouring rows often share.
  struct LastDate {
    std::string text;
    double day = 0;
  };

  std::optional<Timestamp> operator()(std::string_view cell, LastDate* last = nullptr) const {
    if (last != nullptr && !last->text.empty() && cell.starts_with(last->text)) {
      Timestamp stamp{.day = last->day};
      if (read_rest(cell.substr(last->text.size()), stamp)) return stamp;
    }
    const std::string_view whole = cell;
    if (has_day_ && starts_with_letter(cell) && !has("a")) skip_weekday(cell);
    Fields fields;
    for (auto step = steps_.begin(); step != steps_.end(); ++step) {
      // Spreadsheets leave out midnight.
      if (cell.empty() && has_day_ && step->field == 0 && step + 1 != steps_.end() &&
          step[1].is_in("HI") && step != steps_.begin() &&
          !std::any_of(step, steps_.end(), of_date)) {
        break;
      }
      if (!take(*step, cell, fields)) return {};
    }
    Timestamp stamp{.seconds = 3600 * fields.hours + 60 * fields.minutes + fields.seconds,
                    .zone = fields.zone};
    if (fields.minutes > 59 || fields.seconds >= 61 || stamp.seconds > 86401) return {};
    if (has_date_) {
      const auto day = fields.date.start();
      if (!day) return {};
      stamp.day = *day;
    }
    if (last != nullptr && has_day_ && !has_time_ && !fields.zone && !cell.empty()) {
      last->text = whole.substr(0, whole.size() - cell.size());
      last->day = stamp.day;
    }
    return read_rest(cell, stamp) ? std::optional(stamp) : std::nullopt;
  }

 private:
  static constexpr std::string_view numeric = "YyGmdjqVuHIMSf";

  struct Step {
    char field = 0;       // the letter after %, or 0 for `literal`
    char literal = 0;     // for %S, '.' if the format reads the fraction itself
    bool padded = false;  // it touches another number, so it needs all its digits

    bool is_in(std::string_view fields) const { return fields.find(field) != fields.npos; }
  };

  struct Fields {
    DateFields date;
    int hours = 0, minutes = 0;
    double seconds = 0;
    std::optional<int> zone;
  };

  static bool of_date(const Step& step) { return step.is_in("YyGmbdjqVu"); }

  bool has(std::string_view fields) const {
    return std::ranges::any_of(steps_, [&](const Step& step) { return step.is_in(fields); });
  }

  void add_steps(std::string_view format) {
    while (!format.empty()) {
      if (!consume(format, "%") || format.starts_with('%')) {
        steps_.push_back({.literal = format[0]});
        format.remove_prefix(1);
        continue;
      }
      // Flags and widths, as in %-d and %4Y, change nothing in what is read.
      take_while(format, [](char flag) {
        return is_digit(flag) || std::string_view("-_#:EO").find(flag) != std::string_view::npos;
      });
      require(!format.empty(), "the date format ", shown(text_), " ends within a field");
      add_field(format[0]);
      format.remove_prefix(1);
    }
  }

  void add_field(char field) {
    static constexpr std::pair<char, std::string_view> synonyms[]{
        {'D', "%m/%d/%y"},    {'F', "%Y-%m-%d"}, {'T', "%H:%M:%S"}, {'R', "%H:%M"},
        {'r', "%I:%M:%S %p"}, {'e', "%d"},       {'B', "%b"},       {'h', "%b"},
        {'A', "%a"},          {'k', "%H"},       {'l', "%I"},       {'P', "%p"},
        {'Z', "%z"},          {'n', " "},        {'t', " "}};
    for (const auto& [letter, meaning] : synonyms) {
      if (letter == field) return add_steps(meaning);
    }
    const Step step{.field = field};
    require(step.is_in(numeric) || step.is_in("bapz"), "the date format ", shown(text_),
            " has the unknown field %", field);
    for (Step& earlier : steps_) {
      if (field == 'f' && earlier.field == 'S') earlier.literal = '.';
    }
    steps_.push_back(step);
  }

  static void skip_punctuation(std::string_view& text) {
    take_while(text, [](char letter) {
      return std::string_view(" \t-/.,:_'").find(letter) != std::string_view::npos;
    });
  }

  static void skip_weekday(std::string_view& cell) {
    std::string_view rest = cell;
    if (place_among(weekday_names, take_while(rest, is_letter)) == no_number) return;
    skip_punctuation(cell = rest);
  }

  bool take(const Step& step, std::string_view& text, Fields& fields) const {
    DateFields& date = fields.date;
    const auto number = [&](int& field, int digits, bool whole = false) {
      field = take_number(text, whole || step.padded ? digits : 1, digits);
      return field != no_number;
    };
    switch (step.field) {
      case 'Y':
      case 'G':
        return number(date.year, 4, true);
      case 'y':
        if (!number(date.year, 2, true)) return false;
        date.year += date.year < 69 ? 2000 : 1900;
        return true;
      case 'm':
        return number(date.month, 2);
      case 'b':
        return (date.month = place_among(month_names, take_while(text, is_letter))) != no_number;
      case 'q':
        date.month = 3 * take_number(text, 1, 1) - 2;
        return date.month >= 1;
      case 'd':
        if (!number(date.day, 2)) return false;
        if (starts_with_letter(text) && lower(text[0]) >= 'n') skip_ordinal(text);
        return true;
      case 'j':
        return number(date.day_of_year.emplace(), 3);
      case 'V':
        return number(date.week.emplace(), 2);
      case 'u':
        return number(date.weekday, 1);
      case 'a':
        return (date.weekday = place_among(weekday_names, take_while(text, is_letter))) !=
               no_number;
      case 'H':
      case 'I':
        return number(fields.hours, 2);
      case 'M':
        return number(fields.minutes, 2);
      case 'S':
        fields.seconds =
            step.literal == '.' ? take_number(text, 2, 2) : take_seconds(text, step.padded ? 2 : 1);
        return true;
      case 'f':
        fields.seconds +=
            parse_unsigned(std::string(1, '.').append(take_while(text, is_digit)), '.')
                .value_or(no_number);
        return true;
      case 'p': {
        const std::size_t before = text.size();
        fields.hours = take_half_day(text, fields.hours);
        return text.size() < before;
      }
      case 'z':
        return (fields.zone = take_zone(text)).has_value();
      default:
        return step.literal == ' ' ? take_gap(step, text) : consume_word(text, {&step.literal, 1});
    }
  }

  static void skip_ordinal(std::string_view& text) {
    for (const char* ending : {"st", "nd", "rd", "th"}) {
      if (consume_word(text, ending)) return;
    }
  }

  // Between two numbers a gap cannot be empty. Before a zone it must leave the sign.
  bool take_gap(const Step& step, std::string_view& text) const {
    const bool inner = &step != &steps_.front() && &step != &steps_.back();
    const std::size_t before = text.size();
    inner && (&step)[1].field == 'z' ? void(text = trim(text)) : skip_punctuation(text);
    return text.size() < before || !inner || !(&step)[-1].is_in(numeric) ||
           !(&step)[1].is_in(numeric);
  }

  bool read_rest(std::string_view text, Timestamp& stamp) const {
    if (steps_.empty()) return read_time_of_day(text, false, stamp);
    if (text.empty()) return true;
    if (has_time_) return !stamp.zone && read_zone(text, stamp);
    consume(text, ",");
    const bool parted = consume_word(text, "T") || consume(text, " ") || consume(text, "_");
    return has_day_ && parted && read_time_of_day(trim(text), true, stamp);
  }

  std::string text_;
  std::vector<Step> steps_;
  bool has_date_ = false, has_day_ = false, has_time_ = false;
};

}  // namespace sigrep::detail
