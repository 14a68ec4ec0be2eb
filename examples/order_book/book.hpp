#pragma once

#include <array>
#include <sigrep/core/storage.hpp>
#include <string>
#include <vector>

namespace order_book {

using sigrep::Index;

/// A price at which orders rest, and their total size.
struct Level {
  double price = 0, size = 0;
};

/// The occupied levels of one side, from the best outwards.
using Side = std::vector<Level>;

/// What caused an update. Snapshots alone do not say.
struct Message {
  enum class Kind { unknown, submission, cancellation, trade, hidden_trade };

  Kind kind = Kind::unknown;
  double direction = 0;  ///< Of the resting order: 1 to buy, -1 to sell.
  double price = 0;
};

/// The book after one change.
struct Update {
  double time = 0;
  Side asks{}, bids{};
  Message message{};
  Index session = 0;  ///< It grows at each trading halt.

  double mid() const { return (asks[0].price + bids[0].price) / 2; }
};

/// The updates, oldest first. Each has an ask and a bid.
struct Book {
  std::vector<Update> updates{};
  std::vector<std::string> notes{};  ///< What was left out, for the user.

  Index size() const { return std::ssize(updates); }
  const Update& operator[](Index row) const { return updates[static_cast<std::size_t>(row)]; }
};

}  // namespace order_book
