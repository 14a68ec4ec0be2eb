#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <sigrep/io/column_names.hpp>
#include <sigrep/io/number_text.hpp>
#include <span>
#include <string>
#include <vector>

namespace sigrep::detail {

/// By its bits, so that it survives -ffast-math.
inline bool is_nan(double value) {
  return std::bit_cast<std::uint64_t>(value) << 1 > std::uint64_t{0x7FF} << 53;
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// What a column of a Frame holds.
enum class ColumnKind {
  numbers,    ///< As times they are read like those of a file, so 20240131 is a date.
  dates,      ///< Seconds since 1970.
  durations,  ///< Numbers that are never taken for dates.
  words,      ///< Each value is a place in the column's `words`.
  other,      ///< Nothing that can be read. The column needs no values.
};

/// A named column in the caller's memory.
struct FrameColumn {
  std::string name;                       ///< As a file's header would have it.
  std::span<const double> values{};       ///< One for each row; NaN where it is missing.
  ColumnKind kind = ColumnKind::numbers;  ///< What they mean.
  std::vector<std::string> words{};       ///< The distinct texts of a column of words.
  std::optional<int> zone{};  ///< If dates are in UTC: the seconds by which local time is ahead.
};

/// A table in memory, which serves wherever a Csv does. The values must outlive it and its copies.
class Frame {
 public:
  class Row;

  /// `name` is what messages call the frame.
  explicit Frame(std::vector<FrameColumn> columns, std::string name = "frame")
      : columns_(std::make_shared<const std::vector<FrameColumn>>(std::move(columns))),
        name_(std::move(name)) {
    for (const FrameColumn& column : *columns_) {
      header_.push_back(column.name);
      if (column.kind == ColumnKind::other) continue;
      if (!rows_) rows_ = column.values.size();
      const std::string place = concat(name_, ", column ", detail::shown(column.name));
      require(column.values.size() == *rows_, place, ": expected ", *rows_, " values, got ",
              column.values.size());
      if (column.kind != ColumnKind::words) continue;
      for (const double code : column.values) {
        require(
            detail::is_nan(code) || (code >= 0 && code < static_cast<double>(column.words.size())),
            place, ": ", code, " is not a place among its ", column.words.size(), " words");
      }
    }
  }

  /// What messages call the frame.
  const std::string& name() const { return name_; }

  /// The names of the columns.
  const std::vector<std::string>& header() const { return header_; }

  /// The name of one.
  const std::string& name_of(std::size_t column) const { return header_[column]; }

  /// A column by its place.
  const FrameColumn& operator[](std::size_t column) const { return (*columns_)[column]; }

  /// The column with this name, or else the one that has it in another letter case.
  std::size_t column(const std::string& wanted) const {
    const auto found = detail::named_column(header_, wanted, name_);
    if (!found) detail::reject_column(header_, wanted, name_);
    require((*this)[*found].kind != ColumnKind::other, name_, ": the column ",
            detail::shown(wanted), " holds neither numbers, times nor text");
    return *found;
  }

  /// The columns in a list such as "date,time", or the one column that has that whole name.
  std::vector<std::size_t> columns(const std::string& list) const {
    return detail::listed_columns(*this, list);
  }

  ///@{
  /// As in a Csv. A frame always has names, and all its rows are data.
  static bool has_header() { return true; }
  Frame data_only(const std::vector<std::size_t>& /*time*/, const std::string& /*format*/) const {
    return *this;
  }
  ///@}

  /// A cursor before the first row. It lasts as long as this object.
  Row rows() const;

 private:
  std::shared_ptr<const std::vector<FrameColumn>> columns_;
  std::string name_;
  std::vector<std::string> header_;
  std::optional<std::size_t> rows_;
};

/// A cursor over the rows: `for (auto row = frame.rows(); row.next();)`.
class Frame::Row {
 public:
  /// The same as `frame.rows()`.
  explicit Row(const Frame& frame) : frame_(&frame) {}

  /// Moves to the next row, or returns false at the end.
  bool next() { return ++passed_ <= frame_->rows_.value_or(0); }

  /// The row's place, from 0.
  std::size_t place() const { return passed_ - 1; }

  /// The value in a column, or nothing if it is missing.
  std::optional<double> value(std::size_t column) const {
    const std::span<const double> values = (*frame_)[column].values;
    if (values.empty() || detail::is_nan(values[place()])) return {};
    return values[place()];
  }

  /// A cell as a file would have it; empty if it is missing.
  std::string text(std::size_t column) const {
    const std::optional<double> number = value(column);
    if (!number) return "";
    const FrameColumn& own = (*frame_)[column];
    if (own.kind == ColumnKind::words) return own.words[static_cast<std::size_t>(*number)];
    return detail::number_as_word(*number);
  }

  /// Whether a cell is missing, or is a word for that.
  bool missing(std::size_t column) const {
    return (*frame_)[column].kind == ColumnKind::words ? detail::is_missing(text(column))
                                                       : !value(column);
  }

  /// Throws InvalidInput with the frame, the row, the column and `cause`.
  [[noreturn]] void reject(std::size_t column, const std::string& cause) const {
    fail(frame_->name_, ", row ", place(), ", column ", detail::shown(frame_->name_of(column)),
         ": ", cause);
  }

  /// As in a Csv. No row is passed over.
  static std::string passed_over() { return ""; }

 private:
  const Frame* frame_;
  std::size_t passed_ = 0;
};

inline Frame::Row Frame::rows() const { return Row(*this); }

}  // namespace sigrep::io
