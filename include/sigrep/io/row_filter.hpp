#pragma once

#include <algorithm>
#include <cstddef>
#include <sigrep/core/error.hpp>
#include <sigrep/io/calendar.hpp>
#include <sigrep/io/date_format.hpp>
#include <sigrep/io/number_text.hpp>
#include <sigrep/io/records.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::detail {

enum class RowKind {
  data,       ///< It has a time, or what may be a slip for one.
  no_data,    ///< A blank time, or only words: units, a comment, the header again.
  edge_only,  ///< Such as "Total,12": no data above or below all data, but an error among it.
};

/// Tells the rows of a table that hold data from the others, by their cells of time.
class RowFilter {
 public:
  RowFilter(std::vector<std::size_t> time, std::size_t width, const std::string& date_format)
      : time_(std::move(time)), width_(width), stated_(date_format) {
    require(!time_.empty() && std::ranges::max(time_) < width,
            "time: expected columns of the table");
  }

  std::size_t first_column() const { return time_[0]; }

  RowKind operator()(const std::vector<Cell>& cells) const {
    const std::string_view first = time_[0] < cells.size() ? cells[time_[0]].text : "";
    const bool plainly_time =
        !first.empty() && is_digit(first[0]) && (is_digit(first.back()) || first.back() == 'Z');
    return plainly_time && time_.size() == 1 && cells.size() == width_ ? RowKind::data
                                                                       : classify(cells);
  }

 private:
  RowKind classify(const std::vector<Cell>& cells) const {
    bool absent = false, blank = false, label = true, digits = false;
    for (const std::size_t column : time_) {
      absent = absent || column >= cells.size();
      if (column >= cells.size()) continue;
      const std::string_view cell = cells[column].text;
      blank = blank || is_missing(cell);
      label = label && is_label(cell) && !stated_(cell);
      digits = digits || std::ranges::any_of(cell, is_digit);
    }
    if (blank) return RowKind::no_data;
    if (!label) return RowKind::data;
    if (std::ranges::any_of(cells, is_number, &Cell::text)) {
      return digits || absent ? RowKind::data : RowKind::edge_only;
    }
    const bool complete = cells.size() == width_;
    return complete && (digits || width_ == 1) ? RowKind::edge_only : RowKind::no_data;
  }

  std::vector<std::size_t> time_;
  std::size_t width_;
  DateFormat stated_;
};

}  // namespace sigrep::detail
