#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <sigrep/core/error.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::detail {

/// The names in "A,B".
inline std::vector<std::string> split_names(std::string_view list) {
  std::vector<std::string> names;
  while (!list.empty()) names.emplace_back(take_until(list, ","));
  return names;
}

/// The column with the `wanted` name, or else the one that has it in another letter case. Messages
/// start with `place`.
inline std::optional<std::size_t> named_column(const std::vector<std::string>& header,
                                               const std::string& wanted,
                                               const std::string& place) {
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& name) {
      return exact ? name == wanted : same_ignoring_case(name, trim(wanted));
    };
    const auto found = std::ranges::find_if(header, matches);
    if (found == header.end()) continue;
    require(std::none_of(found + 1, header.end(), matches), place,
            ": more than one column is named ", shown(wanted));
    return static_cast<std::size_t>(found - header.begin());
  }
  return {};
}

[[noreturn]] inline void reject_column(const std::vector<std::string>& header,
                                       const std::string& wanted, const std::string& place,
                                       const std::string& advice = "") {
  fail(place, ": no column is named ", shown(wanted), "; the columns are ", shown_list(header),
       advice);
}

/// The columns in a list such as "date,time", or the one column that has that whole name.
std::vector<std::size_t> listed_columns(const auto& source, const std::string& list) {
  if (list.find(',') == list.npos || named_column(source.header(), list, source.name()))
    return {source.column(list)};
  std::vector<std::size_t> found;
  for (const std::string& part : split_names(list)) found.push_back(source.column(part));
  return found;
}

}  // namespace sigrep::detail
