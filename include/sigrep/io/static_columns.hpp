#pragma once

#include <cstddef>
#include <sigrep/io/column_source.hpp>
#include <sigrep/io/series_table.hpp>
#include <string>
#include <variant>
#include <vector>

namespace sigrep::detail {

/// Reads the columns that are constant per series.
template <io::ColumnSource Source>
class StaticColumns {
 public:
  StaticColumns(const Source& source, const std::vector<std::size_t>& columns, char decimal)
      : readers_(number_columns(source, columns, decimal)) {
    if constexpr (std::same_as<Source, io::Frame>) {
      for (FrameNumbers& reader : readers_) reader.is_text = reader.kind == io::ColumnKind::words;
    } else {
      for (auto row = source.rows(); !columns.empty() && row.next();) {
        for (io::NumberColumn& reader : readers_) {
          const std::string_view cell = row[reader.column];
          reader.is_text = reader.is_text || !(is_missing(cell) || parse_number(cell, reader.mark));
        }
      }
    }
  }

  /// Adds what `row` says to the `values` of its series, and throws if it contradicts them.
  void read(const typename Source::Row& row, std::vector<io::StaticValue>& values) const {
    values.resize(readers_.size());
    for (std::size_t i = 0; i < readers_.size(); ++i) {
      const auto& reader = readers_[i];
      if (row.missing(reader.column)) continue;
      const io::StaticValue value = reader.is_text ? io::StaticValue(row.text(reader.column))
                                                   : io::StaticValue(reader(row).value_or(0));
      if (std::holds_alternative<std::monostate>(values[i])) values[i] = value;
      if (values[i] == value) continue;
      const std::string before = reader.is_text ? std::get<std::string>(values[i])
                                                : number_as_word(std::get<double>(values[i]));
      row.reject(reader.column, concat("a static column must be constant in each series, but ",
                                       shown(row.text(reader.column)), " follows ", shown(before)));
    }
  }

 private:
  std::vector<NumberReader<Source>> readers_;
};

}  // namespace sigrep::detail
