#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <sigrep/core/error.hpp>
#include <sigrep/io/column_names.hpp>
#include <sigrep/io/csv_header.hpp>
#include <sigrep/io/encoding.hpp>
#include <sigrep/io/file.hpp>
#include <sigrep/io/records.hpp>
#include <sigrep/io/row_filter.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::io {

/// The text of a CSV file, split into named columns. It finds the separator and the header itself.
/// Copies share the text.
class Csv {
 public:
  class Row;

  /// Reads `file`. Its header is the row that best matches the `expected` column names. A file may
  /// have none if the first of those is the number of its column of times.
  Csv(const std::filesystem::path& file, const std::vector<std::string>& expected)
      : Csv(read_file(file), file.string(), expected) {}

  /// The same for bytes in memory; `name` is what messages call them. They are UTF-8 unless an
  /// `encoding` is named.
  Csv(std::string bytes, std::string name, const std::vector<std::string>& expected,
      const std::string& encoding = "")
      : text_(std::make_shared<const std::string>(
            encoding.empty() ? std::move(bytes) : to_utf8(bytes, encoding, name))),
        name_(std::move(name)) {
    const std::string_view content = detail::checked_utf8(*text_, name_);
    header_ = detail::find_header(content.substr(0, 1 << 20), expected);
    header_.body.continue_in(content);
    require(!header().empty(), name_, ": the file is empty");
    require(header().size() <= max_columns, name_, ", line ", header_.line,
            ": more than the limit of ", max_columns, " columns");
    while (header().back().empty() &&
           std::ranges::count(expected, std::to_string(header().size())) == 0) {
      header_.names.pop_back();
    }
  }

  /// Comma-separated `rows` under the given `names`. Messages count them as rows, from 0.
  static Csv of_rows(std::string rows, std::string name, std::vector<std::string> names) {
    Csv csv;
    csv.text_ = std::make_shared<const std::string>(std::move(rows));
    csv.name_ = std::move(name);
    csv.header_ = {.names = std::move(names), .body{*csv.text_, ','}};
    return csv;
  }

  /// What messages call the file.
  const std::string& name() const { return name_; }

  /// A comma, a semicolon or a tab.
  char separator() const { return header_.separator; }

  /// The names of the columns; without a header, their numbers from 1.
  const std::vector<std::string>& header() const { return header_.names; }

  /// Whether a row of the file names the columns.
  bool has_header() const { return !header_.numbered; }

  /// The name of a column, or its number from 1 if it has none.
  std::string name_of(std::size_t column) const {
    return header()[column].empty() ? std::to_string(column + 1) : header()[column];
  }

  /// The column with this name, or else the one that has it in another letter case, or else the one
  /// with this number, counted from 1.
  std::size_t column(const std::string& wanted) const {
    const std::string place = concat(name_, ", line ", header_.line);
    if (const auto found = detail::named_column(header(), wanted, place)) return *found;
    if (const auto found = detail::numbered_column(wanted, header().size())) return *found;
    detail::reject_column(header(), wanted, place, advice());
  }

  /// The columns in a list such as "date,time", or the one column that has that whole name.
  std::vector<std::size_t> columns(const std::string& list) const {
    return detail::listed_columns(*this, list);
  }

  /// The same table without the rows that hold no data, such as units, a footer or a blank time.
  /// The times are in the `time` columns, in the `date_format` if one is stated.
  Csv data_only(const std::vector<std::size_t>& time, const std::string& date_format = "") const {
    Csv table = *this;
    table.filter_.emplace(time, header().size(), date_format);
    return table;
  }

  /// A cursor before the first row under the header. It lasts as long as this object.
  Row rows() const;

 private:
  Csv() = default;

  // What to do about a header in which the column of times cannot be found.
  std::string advice() const {
    const auto is_time = [](const std::string& name) { return !detail::is_label(name); };
    if (!has_header() || header().empty()) return "";
    if (header()[0].empty() || is_time(header()[0])) {
      return ". If the header or a name is missing, give the column's number, from 1";
    }
    const Index times = std::ranges::count_if(header(), is_time);
    if (times < 3 || 2 * times < std::ssize(header())) return "";
    return ". The times seem to run across the header; transpose the table, so that each row is "
           "one time";
  }

  std::shared_ptr<const std::string> text_;
  std::string name_;
  detail::CsvHeader header_;
  std::optional<detail::RowFilter> filter_;
};

/// A cursor over the rows that are not empty: `for (auto row = csv.rows(); row.next();)`.
class Csv::Row {
 public:
  /// The same as `csv.rows()`.
  explicit Row(const Csv& csv) : csv_(&csv), records_(csv.header_.body) {
    for (const Index line : csv.header_.upper_lines) pass_over(line);
  }

  /// Moves to the next row, or returns false at the end. Throws if its width is not the header's.
  bool next() {
    const std::size_t width = csv_->header().size();
    if (!next_with_data(width)) return false;
    if (cells_.size() < width) {
      reject(cells_.size(), concat("the row ends after ", cells_.size(), " of ", width, " cells"));
    }
    if (cells_.size() > width) {
      reject(width - 1,
             concat("the row goes on past the last column that line ", csv_->header_.line,
                    " names, with ", detail::shown(cells_.back().text),
                    "; name every column there, and quote a cell that holds the separator"));
    }
    return true;
  }

  /// A cell without its padding and outer quotes.
  std::string_view operator[](std::size_t column) const { return cells_[column].text; }

  /// A cell as text, with doubled quotes made single.
  std::string text(std::size_t column) const { return cells_[column].unescaped(); }

  /// Whether a cell is empty, or says that it has no value.
  bool missing(std::size_t column) const { return detail::is_missing(cells_[column].text); }

  /// Throws InvalidInput with the file, the line, the column and `cause`.
  [[noreturn]] void reject(std::size_t column, const std::string& cause) const {
    fail(place(column), cause);
  }

  /// A note of the rows so far that held no data, for the user; empty if there were none.
  std::string passed_over() const {
    if (passed_ == 0) return "";
    return concat(csv_->name_, ": passed over ", passed_, passed_ == 1 ? " row" : " rows",
                  " without a time, at ", passed_ == 1 ? "line " : "lines ", passed_lines_);
  }

 private:
  std::string place(std::size_t column) const {
    const bool in_file = csv_->header_.line > 0;
    return concat(csv_->name_, in_file ? ", line " : ", row ", records_.line() - Index{!in_file},
                  ", column ", detail::shown(csv_->name_of(column)), ": ");
  }

  void pass_over(Index line) {
    if (++passed_ <= 10) passed_lines_ += (passed_ == 1 ? "" : ", ") + std::to_string(line);
    if (passed_ == 11) passed_lines_ += ", ...";
  }

  // A row that may be a heading or a footer is an error if data surrounds it, or if there is none.
  bool next_with_data(std::size_t width) {
    std::string held_error;
    while (records_.next(cells_, width)) {
      const auto kind = csv_->filter_ ? (*csv_->filter_)(cells_) : detail::RowKind::data;
      if (kind == detail::RowKind::data) {
        if (started_ && !held_error.empty()) fail(held_error);
        return started_ = true;
      }
      pass_over(records_.line());
      if (!csv_->filter_ || !held_error.empty() || (started_ && kind == detail::RowKind::no_data))
        continue;
      const std::size_t time = csv_->filter_->first_column();
      const std::string_view cell = time < cells_.size() ? cells_[time].text : "";
      held_error =
          place(time) + (cell.empty() ? "the time is missing"
                                      : "expected a number or a date, got " + detail::shown(cell));
    }
    if (!started_ && !held_error.empty()) fail(held_error, csv_->advice());
    return false;
  }

  const Csv* csv_;
  detail::Records records_;
  std::vector<detail::Cell> cells_;
  bool started_ = false;
  Index passed_ = 0;
  std::string passed_lines_;
};

inline Csv::Row Csv::rows() const { return Row(*this); }

}  // namespace sigrep::io
