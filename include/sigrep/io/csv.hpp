#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <sigrep/core/error.hpp>
#include <sigrep/io/file.hpp>
#include <sigrep/io/records.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace sigrep::io {

/// The most columns that a CSV file may have, and the most channels of one in long form.
inline constexpr std::size_t max_columns = 16384;

/// The header must be among so many first rows, and within the first MiB.
inline constexpr int max_header_row = 100;

/// The text of a CSV file, split into named columns. It finds the separator and the header itself.
class Csv {
 public:
  class Row;

  /// Reads `file`. Its header is the row that best matches the `expected` column names.
  Csv(const std::filesystem::path& file, const std::vector<std::string>& expected)
      : Csv(read_file(file), file.string(), expected) {}

  /// The same for text in memory; `name` is what messages call it.
  Csv(std::string text, std::string name, const std::vector<std::string>& expected)
      : text_(std::make_shared<const std::string>(std::move(text))), name_(std::move(name)) {
    std::string_view content = *text_;
    require(!content.starts_with("\xFF\xFE") && !content.starts_with("\xFE\xFF"), name_,
            ": the text is UTF-16; save it as UTF-8");
    detail::consume(content, "\xEF\xBB\xBF");
    find_header(content.substr(0, 1 << 20), expected);
    body_.continue_in(content);
    require(!header_.empty(), name_, ": the file is empty");
    require(header_.size() <= max_columns, name_, ", line ", body_.line(),
            ": more than the limit of ", max_columns, " columns");
    while (header_.back().empty()) header_.pop_back();
  }

  /// What messages call the file.
  const std::string& name() const { return name_; }

  /// A comma, a semicolon or a tab.
  char separator() const { return separator_; }

  /// The names of the columns.
  const std::vector<std::string>& header() const { return header_; }

  /// The column with this name, or else the one that has it in another letter case.
  std::size_t column(const std::string& wanted) const {
    for (const bool exact : {true, false}) {
      const auto matches = [&](const std::string& name) {
        return exact ? name == wanted : detail::same_ignoring_case(name, detail::trim(wanted));
      };
      const auto found = std::ranges::find_if(header_, matches);
      if (found == header_.end()) continue;
      require(std::none_of(found + 1, header_.end(), matches), name_, ", line ", body_.line(),
              ": more than one column is named ", detail::shown(wanted));
      return static_cast<std::size_t>(found - header_.begin());
    }
    fail(name_, ", line ", body_.line(), ": no column is named ", detail::shown(wanted),
         "; the columns are ", detail::shown_list(header_));
  }

  /// A cursor before the first row under the header. It lasts as long as this object.
  Row rows() const;

 private:
  // The header has the most expected names; among equals, the most words, then the most cells.
  // The comma is tried last, so that in a file of one column it can be a decimal mark.
  void find_header(std::string_view start, const std::vector<std::string>& expected) {
    std::tuple<Index, Index, Index> best{};
    std::vector<detail::Cell> cells;
    for (const char separator : {';', '\t', ','}) {
      detail::Records records(start, separator);
      for (int row = 0; row < max_header_row && records.next(cells, max_columns); ++row) {
        const auto present = [&](const std::string& name) {
          return std::ranges::any_of(cells, [&](const detail::Cell& cell) {
            return detail::same_ignoring_case(cell.unescaped(), detail::trim(name));
          });
        };
        const std::tuple<Index, Index, Index> score{
            std::ranges::count_if(expected, present),
            std::ranges::count_if(cells, detail::starts_with_letter, &detail::Cell::text),
            std::ranges::count_if(cells, [](const auto& cell) { return !cell.text.empty(); })};
        if (score <= best) continue;
        best = score;
        separator_ = separator;
        body_ = records;
        header_.clear();
        for (const detail::Cell& cell : cells) header_.push_back(cell.unescaped());
      }
    }
  }

  std::shared_ptr<const std::string> text_;
  std::string name_;
  char separator_ = ',';
  std::vector<std::string> header_;
  detail::Records body_{"", ','};
};

/// A cursor over the rows that are not empty: `for (auto row = csv.rows(); row.next();)`.
class Csv::Row {
 public:
  /// The same as `csv.rows()`.
  explicit Row(const Csv& csv) : csv_(&csv), records_(csv.body_) {}

  /// Moves to the next row, or returns false at the end. Throws if its width is not the header's.
  bool next() {
    const std::size_t width = csv_->header_.size();
    if (!records_.next(cells_, width)) return false;
    if (cells_.size() < width) {
      reject(cells_.size(), concat("the row ends after ", cells_.size(), " of ", width, " cells"));
    }
    if (cells_.size() > width) {
      reject(width - 1,
             concat("the row goes on past the last column that line ", csv_->body_.line(),
                    " names, with ", detail::shown(cells_.back().text),
                    "; name every column there, and quote a cell that holds the separator"));
    }
    return true;
  }

  /// A cell without its padding and outer quotes.
  std::string_view operator[](std::size_t column) const { return cells_[column].text; }

  /// A cell as text, with doubled quotes made single.
  std::string text(std::size_t column) const { return cells_[column].unescaped(); }

  /// Throws InvalidInput with the file, the line, the column and `cause`.
  [[noreturn]] void reject(std::size_t column, const std::string& cause) const {
    fail(csv_->name_, ", line ", records_.line(), ", column ", detail::shown(csv_->header_[column]),
         ": ", cause);
  }

 private:
  const Csv* csv_;
  detail::Records records_;
  std::vector<detail::Cell> cells_;
};

inline Csv::Row Csv::rows() const { return Row(*this); }

}  // namespace sigrep::io
