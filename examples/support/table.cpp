#include "support/table.hpp"

#include <algorithm>
#include <charconv>
#include <ostream>
#include <sigrep/core/error.hpp>

namespace example {
namespace {

std::string formatted(double value, std::chars_format format, int precision) {
  char text[400];  // the largest double has 309 digits
  return {text, std::to_chars(text, std::end(text), value, format, precision).ptr};
}

}  // namespace

std::string scientific(double value, int decimals) {
  return formatted(value, std::chars_format::scientific, decimals);
}

std::string fixed(double value, int decimals) {
  return formatted(value, std::chars_format::fixed, decimals);
}

std::string significant(double value, int digits) {
  return formatted(value, std::chars_format::general, digits);
}

void Table::add(std::vector<std::string> row) {
  sigrep::require(row.size() <= rows_[0].size(), "table: a row is longer than the header");
  row.resize(rows_[0].size());
  rows_.push_back(std::move(row));
}

std::ostream& operator<<(std::ostream& out, const Table& table) {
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

}  // namespace example
