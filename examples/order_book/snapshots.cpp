#include <algorithm>
#include <cctype>
#include <numeric>
#include <sigrep/io/times.hpp>

#include "order_book/levels.hpp"
#include "order_book/read.hpp"

namespace order_book {
namespace {

namespace io = sigrep::io;

std::string lower_case(std::string name) {
  for (char& letter : name) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return name;
}

/// Whether either side has a column such as ask_price_3.
bool has_level(const io::Csv& csv, const std::string& quantity, std::size_t level) {
  const std::string ending = sigrep::concat('_', quantity, '_', level);
  return std::ranges::any_of(csv.header(), [&](const std::string& name) {
    return lower_case(name) == "ask" + ending || lower_case(name) == "bid" + ending;
  });
}

std::vector<std::size_t> level_columns(const io::Csv& csv, const std::string& quantity,
                                       std::size_t levels) {
  std::vector<std::size_t> columns;
  for (std::size_t level = 1; level <= levels; ++level) {
    for (const char* side : {"ask_", "bid_"}) {
      columns.push_back(csv.column(sigrep::concat(side, quantity, '_', level)));
    }
  }
  return columns;
}

std::size_t time_column(const io::Csv& csv, const std::string& time) {
  if (!time.empty()) return csv.column(time);
  const auto named = std::ranges::find_if(csv.header(), [](const std::string& name) {
    return lower_case(name).find("time") != std::string::npos;
  });
  sigrep::require(named != csv.header().end(), csv.name(),
                  ": name the column of times with --time");
  return csv.column(*named);
}

std::vector<Update> oldest_first(std::vector<Update> updates) {
  if (!updates.empty() && updates.front().time > updates.back().time) std::ranges::reverse(updates);
  std::vector<std::size_t> places(updates.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](std::size_t at) { return std::pair(updates[at].time, at); });
  std::vector<Update> sorted(updates.size());
  std::ranges::transform(places, sorted.begin(),
                         [&](std::size_t at) { return std::move(updates[at]); });
  return sorted;
}

}  // namespace

Book read_snapshots(const std::filesystem::path& file, const std::string& time) {
  const io::Csv csv(file, {"ask_price_1", "bid_price_1"});
  std::size_t levels = 0;
  while (has_level(csv, "price", levels + 1)) ++levels;
  sigrep::require(levels > 0, csv.name(),
                  ": no column is named ask_price_1; if this is one of LOBSTER's files, give both "
                  "the message file and the order-book file");
  const LevelReader read_levels(csv, level_columns(csv, "price", levels),
                                level_columns(csv, "size", has_level(csv, "size", 1) ? levels : 0));
  io::TimeColumn times(csv, time_column(csv, time));

  std::vector<Update> updates;
  for (auto row = csv.rows(); row.next();) updates.push_back(read_levels(row, times(row)));
  Book book{.updates = oldest_first(std::move(updates))};
  drop_one_sided(book);
  return book;
}

}  // namespace order_book
