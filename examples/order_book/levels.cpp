#include "order_book/levels.hpp"

#include <cmath>

namespace order_book {

namespace io = sigrep::io;

double required_number(const io::Csv::Row& row, const io::NumberColumn& column) {
  const auto number = column(row);
  if (!number) row.reject(column.column, "the number is missing");
  return *number;
}

LevelReader::LevelReader(const io::Csv& csv, const std::vector<std::size_t>& prices,
                         const std::vector<std::size_t>& sizes, double price_factor)
    : prices_(io::number_columns(csv, prices)),
      sizes_(io::number_columns(csv, sizes)),
      price_factor_(price_factor) {}

Update LevelReader::operator()(const io::Csv::Row& row, double time) const {
  constexpr double dummy_price = 9'999'999'999;
  Update update{.time = time};
  for (std::size_t i = 0; i < prices_.size(); ++i) {
    const auto price = prices_[i](row);
    if (!price && (sizes_.empty() || sizes_[i](row).value_or(0) == 0)) continue;
    if (!price) row.reject(prices_[i].column, "the level has a size, but its price is missing");
    if (std::abs(*price) == dummy_price) continue;
    const Level level{*price / price_factor_, sizes_.empty() ? 1 : required_number(row, sizes_[i])};
    if (level.size < 0) row.reject(sizes_[i].column, "the size is negative");
    if (level.size == 0) continue;
    const bool ask = i % 2 == 0;
    Side& side = ask ? update.asks : update.bids;
    if (!side.empty() && (level.price - side.back().price) * (ask ? 1 : -1) < 0) {
      row.reject(prices_[i].column, ask ? "the asks must rise from level to level"
                                        : "the bids must fall from level to level");
    }
    side.push_back(level);
  }
  return update;
}

void drop_one_sided(Book& book) {
  const auto dropped = std::erase_if(book.updates, [](const Update& update) {
    return update.asks.empty() || update.bids.empty();
  });
  if (dropped == 0) return;
  book.notes.push_back(sigrep::concat("Rows left out for want of an ask or a bid: ", dropped));
}

}  // namespace order_book
