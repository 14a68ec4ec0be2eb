// LOBSTER's files, as its sample's ReadMe describes them. They have no header, and row k of the
// order-book file is the book after row k of the message file.

#include <utility>

#include "order_book/levels.hpp"
#include "order_book/read.hpp"

namespace order_book {
namespace {

namespace io = sigrep::io;

constexpr double price_factor = 10'000;

namespace column {
enum : std::size_t { time, type, order, size, price, direction, count };
}

/// Each level has an ask price, an ask size, a bid price and a bid size.
LevelReader level_reader(const io::Csv& csv) {
  const std::size_t width = csv.header().size();
  sigrep::require(width % 4 == 0, csv.name(),
                  ": expected LOBSTER's order-book file, with 4 columns for each level, got ",
                  width, " columns");
  std::vector<std::size_t> prices, sizes;
  for (std::size_t price = 0; price < width; price += 2) {
    prices.push_back(price);
    sizes.push_back(price + 1);
  }
  return {csv, prices, sizes, price_factor};
}

double number(const io::Csv::Row& row, std::size_t column) {
  return required_number(row, {.column = column});
}

Message read_message(const io::Csv::Row& row) {
  using enum Message::Kind;
  // Types 1 to 6. A partial cancellation counts like a deletion; an auction's trade has no side.
  constexpr std::array kinds{submission, cancellation, cancellation, trade, hidden_trade, unknown};
  const double type = number(row, column::type);
  if (type < 1 || type > kinds.size() || type != std::floor(type)) {
    row.reject(column::type, sigrep::concat("expected a message type from 1 to 7, got ", type));
  }
  const Message message{kinds.at(static_cast<std::size_t>(type) - 1),
                        number(row, column::direction), number(row, column::price) / price_factor};
  if (message.kind != unknown && std::abs(message.direction) != 1) {
    row.reject(column::direction,
               sigrep::concat("expected the direction 1 or -1, got ", message.direction));
  }
  return message;
}

}  // namespace

Book read_lobster(const std::filesystem::path& one, const std::filesystem::path& other) {
  io::Csv messages(one, {"1"}), books(other, {"1"});
  if (messages.header().size() != column::count) std::swap(messages, books);
  sigrep::require(messages.header().size() == column::count, "neither ", one.string(), " nor ",
                  other.string(), " has the 6 columns of LOBSTER's message file");
  const LevelReader read_levels = level_reader(books);

  Book book;
  Index rows_read = 0, session = 0;
  bool halted = false;
  for (auto message = messages.rows(), levels = books.rows();; ++rows_read) {
    const bool more = message.next();
    sigrep::require(levels.next() == more, (more ? books : messages).name(), ": it ends after ",
                    rows_read, " rows, but ", (more ? messages : books).name(), " goes on");
    if (!more) break;
    if (number(message, column::type) == 7) {
      halted = number(message, column::price) != 1;  // -1 halts, 0 allows quotes, and 1 resumes
      ++session;
    } else if (!halted) {
      Update update = read_levels(levels, number(message, column::time));
      if (!book.updates.empty() && update.time < book.updates.back().time) {
        message.reject(column::time, "the time goes backwards");
      }
      update.message = read_message(message);
      update.session = session;
      book.updates.push_back(std::move(update));
    }
  }
  if (rows_read > book.size()) {
    book.notes.push_back(
        sigrep::concat("Rows left out in trading halts: ", rows_read - book.size()));
  }
  drop_one_sided(book);
  return book;
}

}  // namespace order_book
