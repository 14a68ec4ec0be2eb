#pragma once

#include <sigrep/core/error.hpp>
#include <sigrep/core/fields.hpp>
#include <sigrep/core/random.hpp>
#include <string>
#include <utility>
#include <vector>

namespace sigrep::detail {

inline constexpr Index most_stored_numbers = Index{1} << 27;

template <class List>
void resize_stored(List& list, Index size, Index most, const std::string& name) {
  require(size >= 0 && size <= most, "the stored size of ", name, " is corrupt: ", size);
  if constexpr (Writable<List>) list.resize(static_cast<std::size_t>(size));
}

/// Visits the size of a std::vector as NAME.size, and gives it the size that was loaded.
template <class List>
void visit_size(auto&& visit, const std::string& name, List& list, Index most) {
  Index size = std::ssize(list);
  visit(name + ".size", size);
  resize_stored(list, size, most, name);
}

/// Visits a std::vector of numbers of any length.
template <class List>
void visit_numbers(auto&& visit, const std::string& name, List& list) {
  visit_size(visit, name, list, most_stored_numbers);
  visit(name, list);
}

/// Visits a std::vector of objects by columns: NAME.FIELD holds that field's numbers from all of
/// them, and NAME.lengths how many those are. The count of stored tensors therefore does not grow
/// with the list.
template <class List>
void visit_columns(auto&& visit, const std::string& name, List& list) {
  struct Column {
    std::string name;
    std::vector<double> numbers{};
    std::size_t read = 0;
  };
  std::vector<Column> columns;
  const auto each_number = [&](auto& item, auto&& use) {
    auto column = columns.begin();
    for_each_field(item, [&](const std::string& /*name*/, auto& field) {
      for_each_number(field, [&](auto& number) { use(*column, number); });
      ++column;
    });
  };
  const typename List::value_type blank{};
  for_each_field(blank, [&](const std::string& field, const auto&) { columns.push_back({field}); });
  for (const auto& item : list) {
    each_number(item, [](Column& to, auto number) { to.numbers.push_back(double(number)); });
  }
  visit_size(visit, name, list, Index{1} << 16);
  std::vector<Index> lengths;
  lengths.reserve(columns.size());
  for (const Column& column : columns) lengths.push_back(std::ssize(column.numbers));
  visit(name + ".lengths", lengths);
  for (auto length = lengths.begin(); Column & column : columns) {
    resize_stored(column.numbers, *length++, most_stored_numbers, name);
    visit(name + "." + column.name, column.numbers);
  }
  if constexpr (Writable<List>) {
    for (auto& item : list) {
      each_number(item, [&]<class Number>(Column& from, Number& number) {
        require(from.read < from.numbers.size(), "the stored ", name, ".", from.name, " is short");
        number = static_cast<Number>(from.numbers[from.read++]);
      });
    }
  }
}

/// A hash of every number in the fields of `object`.
template <HasFields Object>
std::uint64_t fingerprint(const Object& object) {
  std::uint64_t hash = 0;
  for_each_field(object, [&](const std::string& /*name*/, const auto& field) {
    for_each_number(field, [&](auto number) { mix_into(hash, number); });
  });
  return hash;
}

}  // namespace sigrep::detail
