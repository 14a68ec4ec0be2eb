#pragma once

#include <array>

#include "order_book/channels.hpp"
#include "order_book/windows.hpp"

namespace order_book {

/// The updates of a window that the learners read, counted back from its end. The running sums
/// cover those in between.
inline constexpr std::array<Index, 10> lags{seen - 1, 60, 35, 20, 12, 7, 4, 2, 1, 0};

/// The median size of the windows' moves that are more than rounding, or 1 if there are none.
double median_move(const Book& book, const Windows& windows);

/// Windows as both learners get them. Prices are in each window's own unit, so that a wild morning
/// does not outweigh the day. The windows are followed by their mirror images, in which buyers and
/// sellers change places.
struct Samples {
  Samples(const Book& book, const Channels& channels, const Windows& windows, double usual_move);

  /// The moves of the windows' mid prices, from a forecast of each sample's target.
  Eigen::ArrayXd as_moves(const Eigen::ArrayXd& forecasts) const;

  sigrep::RowMatrix<double> inputs;  ///< A row for each sample: the channels at each lag.
  Eigen::ArrayXd targets;            ///< Its move.
  Eigen::ArrayXd units;              ///< One for each window.
};

}  // namespace order_book
