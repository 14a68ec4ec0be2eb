#pragma once

#include <cstddef>
#include <sigrep/core/scalar.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::detail {

/// A field, trimmed. If it was in quotes, those inside it are still doubled.
struct Cell {
  std::string_view text;
  bool quoted = false;

  std::string unescaped() const {
    std::string result;
    for (std::size_t i = 0; i < text.size(); i += quoted && text[i] == '"' ? 2 : 1) {
      result += text[i];
    }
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
        const Cell cell = read_cell();
        blank = blank && cell.text.empty();
        if (cells.size() < most || (cells.size() == most && !cell.text.empty())) {
          cells.push_back(cell);
        }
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

  Cell read_cell() {
    while (accept(' ')) continue;
    const std::size_t start = at_;
    if (accept('"')) {
      std::size_t close = text_.find('"', at_);
      while (close != text_.npos && text_.substr(close, 2) == "\"\"") {
        close = text_.find('"', close + 2);
      }
      const std::size_t end = close == text_.npos ? close : text_.find_first_not_of(' ', close + 1);
      if (close != text_.npos && ends_field(end)) {
        const std::string_view inside = text_.substr(at_, close - at_);
        next_line_ += std::ranges::count(inside, '\n');
        at_ = std::min(end, text_.size());
        return {trim(inside), true};
      }
    }
    while (!ends_field(at_)) ++at_;
    return {trim(text_.substr(start, at_ - start))};
  }

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  Index line_ = 0;
  Index next_line_ = 1;
};

}  // namespace sigrep::detail
