#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <sigrep/core/scalar.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sigrep::detail {

/// A field, trimmed. If it was in quotes, those inside it are still doubled.
struct Cell {
  std::string_view text;
  bool quoted = false;

  std::string unescaped() const {
    if (!quoted) return std::string(text);
    std::string result;
    for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) result += text[i];
    return result;
  }
};

/// Splits text into records and fields as RFC 4180 does, with LF, CRLF or CR as line ends.
/// A quote that does not enclose a whole field is ordinary text.
class Records {
 public:
  Records(std::string_view text, char separator) : text_(text), separator_(separator) {}

  /// Reads the next record that has any text, or returns false at the end. Of the fields past
  /// `most` it keeps only the first that is not empty.
  bool next(std::vector<Cell>& cells, std::size_t most) {
    while (at_ < text_.size()) {
      cells.clear();
      line_ = next_line_++;
      bool blank = true;
      do {
        const Cell& cell = cells.emplace_back() = read_cell();
        blank = blank && cell.text.empty();
        if (cells.size() > most + (cell.text.empty() ? 0 : 1)) cells.pop_back();
      } while (accept(separator_));
      accept('\r');
      accept('\n');
      if (!blank) return true;
    }
    return false;
  }

  /// The line, counted from 1, on which the last record began.
  Index line() const { return line_; }

  /// Goes on in `text`, which starts with all that has been read so far.
  void continue_in(std::string_view text) { text_ = text; }

 private:
  bool accept(char letter) {
    const bool found = at_ < text_.size() && text_[at_] == letter;
    at_ += found ? 1 : 0;
    return found;
  }

  bool ends_field(std::size_t at) const {
    return at >= text_.size() || text_[at] == separator_ || text_[at] == '\n' || text_[at] == '\r';
  }

  // Eight bytes at a time. The lowest top bit of (x - 0x01...) & ~x marks the first zero byte of x.
  std::size_t field_end() const {
    constexpr std::uint64_t ones = 0x0101010101010101;
    std::size_t end = at_;
    for (; std::endian::native == std::endian::little && end + 8 <= text_.size(); end += 8) {
      std::uint64_t bytes = 0, found = 0;
      std::memcpy(&bytes, text_.data() + end, 8);
      for (const char mark : {separator_, '\n', '\r'}) {
        const std::uint64_t differs = bytes ^ (ones * static_cast<unsigned char>(mark));
        found |= (differs - ones) & ~differs & (ones << 7);
      }
      if (found != 0) return end + static_cast<std::size_t>(std::countr_zero(found) / 8);
    }
    while (!ends_field(end)) ++end;
    return end;
  }

  Cell read_cell() {
    while (accept(' ')) continue;
    if (at_ < text_.size() && text_[at_] == '"') {
      if (const auto inside = read_quoted()) return {*inside, true};
    }
    const std::size_t end = field_end();
    const std::size_t start = std::exchange(at_, end);
    return {trim({text_.data() + start, end - start})};
  }

  /// Takes the field that starts with a quote here, if a quote also ends it.
  std::optional<std::string_view> read_quoted() {
    std::size_t close = text_.find('"', at_ + 1);
    while (close != text_.npos && text_.substr(close, 2) == "\"\"") {
      close = text_.find('"', close + 2);
    }
    if (close == text_.npos) return {};
    const std::size_t end = std::min(text_.find_first_not_of(' ', close + 1), text_.size());
    if (!ends_field(end)) return {};
    const std::string_view inside = text_.substr(at_ + 1, close - at_ - 1);
    next_line_ += std::ranges::count(inside, '\n');
    at_ = end;
    return trim(inside);
  }

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  Index line_ = 0;
  Index next_line_ = 1;
};

}  // namespace sigrep::detail
