#pragma once

#include <filesystem>
#include <sigrep/core/storage.hpp>
#include <string>

namespace order_book {

/// The levels on each side that the protocol uses.
inline constexpr int levels = 10;

/// The mid price, the asks from the best outwards, and the bids likewise.
inline constexpr int channels = 1 + 2 * levels;

/// A row for each update, oldest first.
using Book = sigrep::RowMatrix<double, channels>;

/// Reads snapshots with the columns ask_price_1 ... ask_price_10 and bid_price_1 ... bid_price_10.
/// `time` names the column that orders them; if it is empty, the first name with "time" in it does.
/// Updates that share a time keep the file's order, read backwards if the newest comes first.
Book read_book(const std::filesystem::path& file, const std::string& time);

}  // namespace order_book
