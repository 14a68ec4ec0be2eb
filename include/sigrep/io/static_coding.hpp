#pragma once

#include <algorithm>
#include <set>
#include <sigrep/io/number_text.hpp>
#include <sigrep/io/series_table.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <vector>

namespace sigrep::io {

/// How the static columns of a table become further channels of its series, for a Forecaster to
/// read with `Role::attribute`. A column of numbers is one channel, and a column of words has a
/// channel of 0 or 1 for each word. Letter case does not count.
struct StaticCoding {
  /// The most words of one column. More are identifiers, from which nothing can be learnt.
  static constexpr std::size_t most_words = 500;

  /// For each static column its sorted words in lower case, or none if it holds numbers.
  std::vector<std::vector<std::string>> words;

  /// The coding of the words that `table` has.
  static StaticCoding of(const SeriesTable& table) {
    StaticCoding coding;
    for (std::size_t column = 0; column < table.layout.statics.size(); ++column) {
      std::set<std::string> found;
      for (const std::vector<StaticValue>& values : table.statics) {
        if (const auto* word = std::get_if<std::string>(&values[column]))
          found.insert(detail::lower(*word));
      }
      require(found.size() <= most_words, "the static column ",
              detail::shown(table.layout.statics[column]), " has ", found.size(),
              " different words, and the limit is ", most_words);
      coding.words.emplace_back(found.begin(), found.end());
    }
    return coding;
  }

  /// The number of channels that `apply` adds.
  Index channels() const {
    std::size_t count = 0;
    for (const auto& own : words) count += std::max<std::size_t>(own.size(), 1);
    return static_cast<Index>(count);
  }

  /// Adds the channels to each series, with readings in its first row, and returns notes for the
  /// user. An empty cell, or a word that the coding lacks, gives no reading.
  std::vector<std::string> apply(SeriesTable& table) const {
    require(table.layout.statics.size() == words.size(), "statics: expected ", words.size(),
            " columns, got ", table.layout.statics.size());
    std::vector<std::set<std::string>> unknown(words.size());
    for (std::size_t at = 0; at < table.series.size() && !words.empty(); ++at) {
      const Series& series = table.series[at];
      Series wider(series.channels() + channels());
      if (!series.empty()) {
        std::vector<Reading> first(series.readings(0).begin(), series.readings(0).end());
        add_readings(table.statics[at], series.channels(), first, unknown);
        wider.push_back(series.time(0), first);
      }
      for (Index row = 1; row < series.size(); ++row)
        wider.push_back(series.time(row), series.readings(row));
      table.series[at] = std::move(wider);
    }
    std::vector<std::string> notes;
    for (std::size_t column = 0; column < words.size(); ++column) {
      if (unknown[column].empty()) continue;
      notes.push_back(concat("training never saw ", detail::shown_list(unknown[column]),
                             " in the column ", detail::shown(table.layout.statics[column]),
                             "; such series are forecast without it"));
    }
    return notes;
  }

 private:
  void add_readings(const std::vector<StaticValue>& values, Index channel,
                    std::vector<Reading>& readings,
                    std::vector<std::set<std::string>>& unknown) const {
    for (std::size_t column = 0; column < words.size(); ++column) {
      const std::vector<std::string>& own = words[column];
      const auto* number = std::get_if<double>(&values[column]);
      const auto* text = std::get_if<std::string>(&values[column]);
      if (number != nullptr || text != nullptr) {
        // A file may have only the words that look like numbers, or a word among numbers.
        const std::string word =
            text != nullptr ? detail::lower(*text) : detail::number_as_word(*number);
        const auto value = number != nullptr ? *number : detail::parse_unsigned(word, '.');
        if (own.empty() && value) {
          readings.push_back({channel, *value});
        } else if (std::ranges::binary_search(own, word)) {
          for (Index at = channel; const std::string& other : own)
            readings.push_back({at++, other == word ? 1.0 : 0.0});
        } else {
          unknown[column].insert(word);
        }
      }
      channel += std::max<Index>(std::ssize(own), 1);
    }
  }
};

}  // namespace sigrep::io
