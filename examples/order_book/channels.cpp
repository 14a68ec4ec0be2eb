#include "order_book/channels.hpp"

#include <algorithm>
#include <sigrep/data/scalers.hpp>

namespace order_book {
namespace {

/// The price at a level from 1, or at the last one of a side that has fewer.
double price_at(const Side& side, std::size_t level) {
  return side[std::min(level, side.size()) - 1].price;
}

/// The mean price of a market order of this size. What the side cannot fill gets its last price.
double fill_price(const Side& side, double size) {
  double paid = 0, left = size;
  for (const Level& level : side) {
    const double taken = std::min(left, level.size);
    paid += taken * (level.price - side[0].price);
    left -= taken;
  }
  return side[0].price + (paid + left * (side.back().price - side[0].price)) / size;
}

double depth(const Side& side, std::size_t levels) {
  double total = 0;
  for (std::size_t i = 0; i < std::min(levels, side.size()); ++i) total += side[i].size;
  return total;
}

double imbalance(const Update& update, std::size_t levels) {
  const double bids = depth(update.bids, levels), asks = depth(update.asks, levels);
  return (bids - asks) / (bids + asks);
}

/// The first change among so many levels: 1 if a price rose or buyers gained size, -1 if a price
/// fell or sellers did, and 0 if there is none. `direction` is 1 for bids and -1 for asks.
double flow(const Side& before, const Side& after, double direction, std::size_t levels) {
  for (std::size_t i = 0; i < std::min({levels, before.size(), after.size()}); ++i) {
    if (after[i].price != before[i].price) return after[i].price > before[i].price ? 1 : -1;
    if (after[i].size != before[i].size)
      return after[i].size > before[i].size ? direction : -direction;
  }
  return 0;
}

double flow(const Update& before, const Update& after, std::size_t levels) {
  return flow(before.bids, after.bids, 1, levels) + flow(before.asks, after.asks, -1, levels);
}

}  // namespace

Channels channels_of(const Book& book, Index training_rows) {
  std::vector<double> sizes, gaps;
  for (Index row = 1; row < training_rows; ++row) {
    sizes.insert(sizes.end(), {book[row].asks[0].size, book[row].bids[0].size});
    if (book[row].time > book[row - 1].time) gaps.push_back(book[row].time - book[row - 1].time);
  }
  const double usual_size = sigrep::quantile(sizes, 0.5);
  const double usual_gap = gaps.empty() ? 1 : sigrep::quantile(gaps, 0.5);

  constexpr std::size_t all = SIZE_MAX;
  Channels channels(book.size(), channel::count);
  for (Index row = 0; row < book.size(); ++row) {
    const Update &now = book[row], &before = book[std::max<Index>(row - 1, 0)];
    const auto lean = [&](auto price, auto amount) {
      return (price(now.asks, amount) + price(now.bids, amount)) / 2 - now.mid();
    };
    const auto direction = [&](Message::Kind kind) {
      return now.message.kind == kind ? now.message.direction : 0;
    };
    auto values = channels.row(row);
    const auto add = [&](int sum, double term) {
      values[sum] = term + (row > 0 ? channels(row - 1, sum) : 0);
    };
    using namespace channel;
    using enum Message::Kind;
    values[mid] = now.mid();
    values[level_2] = lean(price_at, 2U);
    values[level_3] = lean(price_at, 3U);
    values[level_5] = lean(price_at, 5U);
    values[fill_1] = lean(fill_price, usual_size);
    values[fill_2] = lean(fill_price, 2 * usual_size);
    values[fill_4] = lean(fill_price, 4 * usual_size);
    values[fill_10] = lean(fill_price, 10 * usual_size);
    values[spread] = now.asks[0].price - now.bids[0].price;
    add(hidden_offsets, now.message.kind == hidden_trade ? now.message.price - now.mid() : 0);
    add(best_flow, flow(before, now, 1));
    add(book_flow, flow(before, now, all));
    add(submissions, direction(submission));
    add(cancellations, direction(cancellation));
    add(trades, direction(trade));
    add(hidden_trades, direction(hidden_trade));
    values[imbalance_1] = imbalance(now, 1);
    values[imbalance_3] = imbalance(now, 3);
    values[imbalance_all] = imbalance(now, all);
    values[clock] = (now.time - book[0].time) / usual_gap;
  }
  return channels;
}

}  // namespace order_book
