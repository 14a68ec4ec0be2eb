#pragma once

#include "order_book/book.hpp"

namespace order_book {

/// What the learners read of an update, however many levels it has.
namespace channel {
enum : int {
  mid,
  // The mean of the ask and the bid at that level, less the mid price.
  level_2,
  level_3,
  level_5,
  // The same for the prices at which so many usual sizes can be bought and sold.
  fill_1,
  fill_2,
  fill_4,
  fill_10,
  spread,
  // The running sum of the hidden trades' prices less the mid price.
  hidden_offsets,
  // Running sums of the changes, as 1 towards a rise and -1 towards a fall.
  best_flow,
  book_flow,
  // Running sums of the messages' directions.
  submissions,
  cancellations,
  trades,
  hidden_trades,
  // (bids - asks) / (bids + asks), for the sizes of so many levels.
  imbalance_1,
  imbalance_3,
  imbalance_all,
  // The time, in usual gaps between updates.
  clock,
  count
};

inline constexpr int last_price = hidden_offsets;  ///< The channels up to this one are in money.
inline constexpr int first_sum = hidden_offsets, last_sum = hidden_trades;
}  // namespace channel

/// A row for each update.
using Channels = sigrep::RowMatrix<double, channel::count>;

/// The usual size and the usual gap are the medians of the first `training_rows` updates. Apart
/// from those, no row depends on a later update.
Channels channels_of(const Book& book, Index training_rows);

}  // namespace order_book
