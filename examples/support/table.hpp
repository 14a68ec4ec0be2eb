#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace example {

/// `value` as 1.23e-04.
std::string scientific(double value, int decimals = 2);

/// `value` as 12.35.
std::string fixed(double value, int decimals = 2);

/// `value` to so many significant digits, in the shorter of the two forms.
std::string significant(double value, int digits = 4);

/// Rows of text that print as an aligned Markdown table: the first column left, the others right.
class Table {
 public:
  explicit Table(std::vector<std::string> header) : rows_{std::move(header)} {}

  /// Appends a row; cells that it lacks stay empty.
  void add(std::vector<std::string> row);

  friend std::ostream& operator<<(std::ostream& out, const Table& table);

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace example
