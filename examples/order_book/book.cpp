#include "order_book/book.hpp"

#include <algorithm>
#include <cctype>
#include <sigrep/io/times.hpp>

namespace order_book {

namespace io = sigrep::io;

Book read_book(const std::filesystem::path& file, const std::string& time) {
  const io::Csv csv(file, {"ask_price_1", "bid_price_1"});
  std::vector<std::size_t> columns;
  for (const char* side : {"ask_price_", "bid_price_"}) {
    for (int level = 1; level <= levels; ++level) {
      columns.push_back(csv.column(side + std::to_string(level)));
    }
  }
  const auto named_time = std::ranges::find_if(csv.header(), [](const std::string& name) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return !std::ranges::search(name, std::string_view("time"), {}, lower).empty();
  });
  sigrep::require(!time.empty() || named_time != csv.header().end(), csv.name(),
                  ": name the column of times with --time");
  io::TimeColumn times(csv, csv.column(time.empty() ? *named_time : time));
  const std::vector<io::NumberColumn> prices = io::number_columns(csv, columns);

  struct Update {
    double time;
    sigrep::Index place;  // in the file; it orders updates of one time
    Eigen::Matrix<double, 1, channels> prices;
  };
  std::vector<Update> updates;
  for (auto row = csv.rows(); row.next();) {
    Update& update = updates.emplace_back(Update{times(row), std::ssize(updates), {}});
    for (int i = 0; i < 2 * levels; ++i) {
      const auto price = prices[i](row);
      if (!price) row.reject(columns[i], "the price is missing");
      update.prices[1 + i] = *price;
    }
    update.prices[0] = (update.prices[1] + update.prices[1 + levels]) / 2;
  }
  const bool newest_first = !updates.empty() && updates.front().time > updates.back().time;
  std::ranges::sort(updates, {}, [&](const Update& update) {
    return std::pair(update.time, newest_first ? -update.place : update.place);
  });
  Book book(std::ssize(updates), channels);
  for (sigrep::Index row = 0; row < book.rows(); ++row) book.row(row) = updates[row].prices;
  return book;
}

}  // namespace order_book
