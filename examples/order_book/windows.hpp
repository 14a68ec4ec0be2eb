#pragma once

#include <vector>

#include "order_book/book.hpp"

namespace order_book {

inline constexpr Index seen = 100;  ///< The updates of a window.
inline constexpr Index ahead = 10;  ///< The updates from its end to its target.

/// Windows, each given by the last update that it sees.
using Windows = std::vector<Index>;

/// At most `most` evenly spaced windows that end, with their targets, among the updates
/// [first, last). Those that span a trading halt are left out.
inline Windows windows_in(const Book& book, Index first, Index last, Index most) {
  first = std::max(first, seen - 1);
  const Index stride = sigrep::ceil_div(last - ahead - first, most);
  Windows windows;
  for (Index now = first; now + ahead < last; now += stride) {
    if (book[now + 1 - seen].session == book[now + ahead].session) windows.push_back(now);
  }
  return windows;
}

/// `measure(now)` for each window.
Eigen::ArrayXd each(const Windows& windows, const auto& measure) {
  return Eigen::ArrayXd::NullaryExpr(std::ssize(windows),
                                     [&](Index i) { return measure(windows[i]); });
}

/// The target: the move of the mid price over the next ten updates.
inline Eigen::ArrayXd moves(const Book& book, const Windows& windows) {
  return each(windows, [&](Index now) { return book[now + ahead].mid() - book[now].mid(); });
}

/// The mean of the next ten mid prices against that of the last ten, which decides the label.
inline Eigen::ArrayXd trends(const Book& book, const Windows& windows) {
  const auto sum_after = [&](Index row) {
    double sum = 0;
    for (Index step = 1; step <= ahead; ++step) sum += book[row + step].mid();
    return sum;
  };
  return each(windows, [&](Index now) { return sum_after(now) / sum_after(now - ahead) - 1; });
}

}  // namespace order_book
