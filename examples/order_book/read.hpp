#pragma once

#include <filesystem>
#include <string>

#include "order_book/book.hpp"

namespace order_book {

/// Reads snapshots with the columns ask_price_K and bid_price_K for K = 1, 2 and so on, and
/// optionally ask_size_K and bid_size_K; without those, each level has size 1.
/// `time` names the column that orders them; if it is empty, the first name with "time" in it does.
/// Updates that share a time keep the file's order, read backwards if the newest comes first.
Book read_snapshots(const std::filesystem::path& file, const std::string& time);

/// Reads LOBSTER's message file and order-book file, given in either order. Prices become dollars,
/// and the rows from a trading halt to the resumption are left out.
Book read_lobster(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace order_book
