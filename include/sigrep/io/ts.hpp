#pragma once

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>
#include <sigrep/core/storage.hpp>
#include <sigrep/io/file.hpp>
#include <sigrep/io/numbers.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::io {

/// A classification problem from a `.ts` file, the format of the UEA and UCR archives.
struct LabelledSeries {
  std::vector<RowMatrix<double>> series{};  ///< A row per point; a missing value is a NaN.
  std::vector<int> labels{};                ///< For each series, its place in `classes`.
  std::vector<std::string> classes{};       ///< In lower case, in the header's order.
};

}  // namespace sigrep::io

namespace sigrep::detail {

class TsParser {
 public:
  explicit TsParser(std::string_view name) : name_(name) {}

  io::LabelledSeries parse(std::string_view text) && {
    require(!text.substr(0, 4).ends_with('\0') && !text.starts_with("\xFE\xFF"), name_,
            ": expected UTF-8 text, not UTF-16");
    consume(text, "\xEF\xBB\xBF");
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
    if (key == "@timestamps") check(!flag(), "series with time stamps are not supported");
    if (key == "@univariate" && flag()) channels_ = 1;
    if (key == "@dimensions" || key == "@dimension") channels_ = count();
    if (key == "@equallength") equal_length_ = flag();
    if (key == "@serieslength") length_ = count();
    if (key == "@classlabel" && flag()) {
      while (!line.empty()) {
        const auto [place, added] = places_.try_emplace(word(), static_cast<int>(places_.size()));
        check(added, "the class ", shown(place->first),
              " is listed twice; letter case does not count");
        data_.classes.push_back(place->first);
      }
    }
    in_data_ = key == "@data";
    check(!in_data_ || !places_.empty(),
          "expected '@classLabel true' and the classes before @data");
    check(!in_data_ || value.empty(), "expected the series on the lines after @data");
  }

  void read_series(std::string_view line) {
    const auto channels = static_cast<Index>(std::ranges::count(line, ':'));
    if (channels_ == 0) channels_ = std::max<Index>(channels, 1);
    check(channels == channels_, "expected ", channels_,
          " channels and a class, with colons between them; found ", channels, " colons");
    std::vector<double> values;
    Index points = 0;
    for (Index channel = 0; channel < channels; ++channel) {
      std::string_view cells = take_until(line, ":");
      const auto count = static_cast<Index>(std::ranges::count(cells, ',')) + 1;
      if (channel == 0) points = count;
      if (equal_length_ && length_ == 0) length_ = count;
      const Index expected = equal_length_ ? length_ : points;
      check(count == expected, "channel ", channel + 1, " has ", count, " values, expected ",
            expected);
      for (Index point = 0; point < points; ++point)
        values.push_back(read_value(take_until(cells, ","), channel, point));
    }
    const auto place = places_.find(lower(trim(line)));
    if (place == places_.end())
      check(false, "the class ", shown(line), " is not among ", shown_list(data_.classes));
    data_.series.emplace_back(Eigen::Map<const Eigen::MatrixXd>(values.data(), points, channels));
    data_.labels.push_back(place->second);
  }

  double read_value(std::string_view cell, Index channel, Index point) const {
    if (cell == "?" || same_ignoring_case(cell, "NaN"))
      return std::numeric_limits<double>::quiet_NaN();
    std::string_view digits = cell;
    const bool negative = consume(digits, "-");
    if (!negative) consume(digits, "+");
    if (const auto value = parse_unsigned(digits, '.')) return negative ? -*value : *value;
    fail(name_, ", line ", line_, ": channel ", channel + 1, ", value ", point + 1,
         ": expected a finite number or ?, got ", shown(cell));
  }

  std::string_view name_;
  Index line_ = 0, channels_ = 0, length_ = 0;
  bool equal_length_ = false, in_data_ = false;
  std::map<std::string, int> places_;
  io::LabelledSeries data_;
};

}  // namespace sigrep::detail

namespace sigrep::io {

/// Parses a `.ts` classification problem; `name` is what messages call it. Series may differ in
/// length, but not the channels of one series. Time stamps and regression targets are refused.
inline LabelledSeries parse_ts(std::string_view text, std::string_view name = "text") {
  return detail::TsParser(name).parse(text);
}

/// Reads such a file.
inline LabelledSeries read_ts(const std::filesystem::path& file) {
  return parse_ts(read_file(file), file.string());
}

}  // namespace sigrep::io
