#pragma once

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <sigrep/core/storage.hpp>
#include <sigrep/io/date_format.hpp>
#include <sigrep/io/encoding.hpp>
#include <sigrep/io/file.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::io {

/// A classification problem from a `.ts` file, the format of the UEA and UCR archives.
struct LabelledSeries {
  std::vector<RowMatrix<double>> series{};  ///< A row per point; a missing value is a NaN.
  std::vector<int> labels{};  ///< For each series, its place in `classes`; empty without labels.
  std::vector<std::string> classes{};  ///< In lower case, in the header's order.
  /// With time stamps, the time of each row of each series; dates are in seconds since 1970.
  std::vector<std::vector<double>> times{};
};

/// With time stamps, a series may have at most so many cells for each value that it gives.
inline constexpr std::size_t max_cells_per_value = 1000;

}  // namespace sigrep::io

namespace sigrep::detail {

class TsParser {
 public:
  explicit TsParser(std::string_view name) : name_(name) {}

  io::LabelledSeries parse(std::string_view text) && {
    text = checked_utf8(text, name_);
    for (line_ = 1; !text.empty(); ++line_) {
      const std::string_view before = text, line = take_until(text, "\r\n");
      if (before[before.size() - text.size() - 1] == '\r') consume(text, "\n");
      if (line.empty() || line[0] == '#' || line[0] == '%') continue;
      in_data_ ? read_series(line) : read_header(line);
    }
    require(!data_.series.empty(), name_, ": expected a line @data, and series after it");
    return std::move(data_);
  }

 private:
  template <class... Parts>
  void check(bool condition, const Parts&... parts) const {
    require(condition, name_, ", line ", line_, ": ", parts...);
  }

  void read_header(std::string_view line) {
    if (!line.starts_with('@'))
      check(false, "expected a # comment or an @ header, got ", shown(line));
    const auto word = [&] { return lower(take_until(line = trim(line), " \t")); };
    const std::string key = word(), value = word();
    const auto flag = [&] {
      check(value == "true" || value == "false", shown(key), " takes true or false, got ",
            shown(value));
      return value == "true";
    };
    const auto count = [&] {
      const bool digits = std::ranges::all_of(value, is_digit) && value.size() <= 9;
      const auto number = static_cast<Index>(parse_unsigned(digits ? value : "", '.').value_or(0));
      check(number > 0, shown(key), " takes a positive whole number, got ", shown(value));
      return number;
    };
    if (key == "@timestamps") stamped_ = flag();
    if (key == "@targetlabel")
      check(!flag(), "regression targets are not supported; expected '@classLabel true' or false");
    if (key == "@univariate" && flag()) channels_ = 1;
    if (key == "@dimensions" || key == "@dimension") channels_ = count();
    if (key == "@equallength") equal_length_ = flag();
    if (key == "@serieslength" && value != "-1") length_ = count();  // -1 stands for unknown
    if ((key == "@classlabel" || key == "@targetlabel") && !flag()) may_lack_labels_ = true;
    if (key == "@classlabel" && flag()) {
      check(!line.empty(), "expected the classes after '@classLabel true'");
      while (!line.empty()) {
        const auto [place, added] = places_.try_emplace(word(), static_cast<int>(places_.size()));
        check(added, "the class ", shown(place->first),
              " is listed twice; letter case does not count");
        data_.classes.push_back(place->first);
      }
    }
    in_data_ = key == "@data";
    check(!in_data_ || !places_.empty() || may_lack_labels_,
          "expected '@classLabel true' and the classes, or '@classLabel false', before @data");
    check(!in_data_ || value.empty(), "expected the series on the lines after @data");
  }

  /// The parts between the colons, of which those in a time stamp do not count.
  std::vector<std::string_view> split(std::string_view line) const {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0, at = 0; start <= line.size(); ++at) {
      at = std::min(stamped_ ? line.find_first_of(":(", at) : line.find(':', at), line.size());
      if (at < line.size() && line[at] == '(') {
        at = line.find(')', at);
        check(at != line.npos, "a parenthesis is not closed");
        continue;
      }
      parts.push_back(trim(line.substr(start, at - start)));
      start = at + 1;
    }
    return parts;
  }

  void read_series(std::string_view line) {
    std::vector<std::string_view> parts = split(line);
    const bool labelled = !places_.empty();
    const Index colons = std::ssize(parts) - 1;
    const std::string_view label = parts.back();
    // Some writers end every channel with a colon, even where no class follows.
    if (labelled || (label.empty() && std::ssize(parts) != channels_)) parts.pop_back();
    if (channels_ == 0) channels_ = std::max<Index>(std::ssize(parts), 1);
    check(std::ssize(parts) == channels_, "expected ", channels_,
          labelled ? " channels and a class" : " channels", ", with colons between them; found ",
          colons, " colons");
    stamped_ ? read_stamped(parts) : read_plain(parts);
    if (!labelled) return;
    const auto place = places_.find(lower(label));
    if (place == places_.end())
      check(false, "the class ", shown(label), " is not among ", shown_list(data_.classes));
    data_.labels.push_back(place->second);
  }

  void read_plain(const std::vector<std::string_view>& channels) {
    std::vector<double> values;
    Index points = 0;
    for (Index channel = 0; std::string_view cells : channels) {
      const auto count = static_cast<Index>(std::ranges::count(cells, ',')) + 1;
      if (channel == 0) points = count;
      if (equal_length_ && length_ == 0) length_ = count;
      const Index expected = equal_length_ ? length_ : points;
      check(count == expected, "channel ", channel + 1, " has ", count, " values, expected ",
            expected);
      for (Index point = 0; point < points; ++point)
        values.push_back(read_value(take_until(cells, ","), channel, point));
      ++channel;
    }
    data_.series.emplace_back(Eigen::Map<const Eigen::MatrixXd>(values.data(), points, channels_));
  }

  // The series gets a row for each time of any channel.
  void read_stamped(const std::vector<std::string_view>& channels) {
    std::map<std::pair<double, Index>, double> values;  // by time and channel
    for (Index channel = 0; std::string_view cells : channels) {
      for (Index point = 0; !cells.empty(); ++point, cells = trim(cells)) {
        check((point == 0 || consume(cells, ",")) && consume(cells = trim(cells), "("), "channel ",
              channel + 1, ", value ", point + 1, ": expected (time,value)");
        std::string_view pair = take_until(cells, ")");
        const double time = read_time(take_until(pair, ","), channel, point);
        check(
            values.emplace(std::pair(time, channel), read_value(trim(pair), channel, point)).second,
            "channel ", channel + 1, ", value ", point + 1, ": its time is repeated");
      }
      ++channel;
    }
    std::vector<double>& times = data_.times.emplace_back();
    for (const auto& [key, value] : values) {
      if (times.empty() || times.back() != key.first) times.push_back(key.first);
    }
    check(!times.empty(), "the series has no value");
    check(times.size() * channels.size() <= io::max_cells_per_value * values.size(),
          "the channels share so few times that there are more than the limit of ",
          io::max_cells_per_value, " cells for each value");
    auto& series = data_.series.emplace_back(
        RowMatrix<double>::Constant(std::ssize(times), channels_, missing));
    for (Index row = 0; const auto& [key, value] : values) {
      if (times.data()[row] != key.first) ++row;
      series(row, key.second) = value;
    }
  }

  double read_time(std::string_view cell, Index channel, Index point) const {
    if (const auto number = parse_signed(cell)) return *number;
    if (const auto stamp = iso_(cell)) return stamp->utc(stamp->zone.value_or(0));
    fail(name_, ", line ", line_, ": channel ", channel + 1, ", value ", point + 1,
         ": expected a number or an ISO 8601 date as its time, got ", shown(cell));
  }

  double read_value(std::string_view cell, Index channel, Index point) const {
    if (const auto value = parse_signed(cell)) return *value;
    if (cell == "?" || same_ignoring_case(cell, "NaN")) return missing;
    fail(name_, ", line ", line_, ": channel ", channel + 1, ", value ", point + 1,
         ": expected a finite number or ?, got ", shown(cell));
  }

  static std::optional<double> parse_signed(std::string_view cell) {
    const bool negative = consume(cell, "-");
    if (!negative) consume(cell, "+");
    const auto value = parse_unsigned(cell, '.');
    return value && negative ? -*value : value;
  }

  static constexpr double missing = std::numeric_limits<double>::quiet_NaN();

  DateFormat iso_{"%Y-%m-%d"};
  std::string_view name_;
  Index line_ = 0, channels_ = 0, length_ = 0;
  bool equal_length_ = false, stamped_ = false, may_lack_labels_ = false, in_data_ = false;
  std::map<std::string, int> places_;
  io::LabelledSeries data_;
};

}  // namespace sigrep::detail

namespace sigrep::io {

/// Parses a `.ts` classification problem; `name` is what messages call it. Series may differ in
/// length, and with time stamps so may the channels of one series. Regression targets are refused.
inline LabelledSeries parse_ts(std::string_view text, std::string_view name = "text") {
  return detail::TsParser(name).parse(text);
}

/// Reads such a file.
inline LabelledSeries read_ts(const std::filesystem::path& file) {
  return parse_ts(read_file(file), file.string());
}

}  // namespace sigrep::io
