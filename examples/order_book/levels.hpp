#pragma once

#include <sigrep/io/numbers.hpp>
#include <vector>

#include "order_book/book.hpp"

namespace order_book {

/// The number in a cell that must have one.
double required_number(const sigrep::io::Csv::Row& row, const sigrep::io::NumberColumn& column);

/// Reads both sides of the book from a row. A level is empty if it has no price, LOBSTER's dummy
/// price or size 0.
class LevelReader {
 public:
  /// The columns come as ask 1, bid 1, ask 2 and so on; `sizes` may be empty. The file's prices are
  /// `price_factor` times the true ones.
  LevelReader(const sigrep::io::Csv& csv, const std::vector<std::size_t>& prices,
              const std::vector<std::size_t>& sizes, double price_factor = 1);

  /// An update with the row's asks and bids, of which there may be none.
  Update operator()(const sigrep::io::Csv::Row& row, double time) const;

 private:
  std::vector<sigrep::io::NumberColumn> prices_, sizes_;
  double price_factor_;
};

/// Leaves out the updates that have no mid price, with a note.
void drop_one_sided(Book& book);

}  // namespace order_book
