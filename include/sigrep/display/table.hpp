#pragma once

#include <algorithm>
#include <ostream>
#include <sigrep/core/error.hpp>
#include <string>
#include <vector>

namespace sigrep::display {

/// Rows of text that print as an aligned Markdown table: the first column left, the others right.
class Table {
 public:
  /// A table that has only its header.
  explicit Table(std::vector<std::string> header) : rows_{std::move(header)} {}

  /// Appends a row; cells that it lacks stay empty.
  void add(std::vector<std::string> row) {
    require(row.size() <= rows_[0].size(), "table: a row is longer than the header");
    row.resize(rows_[0].size());
    rows_.push_back(std::move(row));
  }

  /// Writes the table.
  friend std::ostream& operator<<(std::ostream& out, const Table& table) {
    const auto letters = [](const std::string& utf8) {
      return static_cast<std::size_t>(
          std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; }));
    };
    std::vector<std::size_t> widths(table.rows_[0].size());
    for (const auto& row : table.rows_) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], letters(row[i]));
    }
    for (const auto& row : table.rows_) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        const std::string padding(widths[i] - letters(row[i]), ' ');
        out << "| " << (i == 0 ? row[i] + padding : padding + row[i]) << ' ';
      }
      out << "|\n";
      if (&row != table.rows_.data()) continue;
      for (std::size_t i = 0; i < row.size(); ++i) {
        out << '|' << std::string(widths[i] + 1, '-') << (i == 0 ? '-' : ':');
      }
      out << "|\n";
    }
    return out;
  }

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace sigrep::display
