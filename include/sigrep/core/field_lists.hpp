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
void resize_stored(List& list, Index size, Index most, std::string_view name) {
  require(size >= 0 && size <= most, "the stored size of ", name, " is corrupt: ", size);
  if constexpr (Writable<List>) list.resize(static_cast<std::size_t>(size));
}

/// Visits the size of a std::vector as NAME.size, and gives it the size that was loaded.
template <class List>
void visit_size(auto&& visit, std::string_view name, List& list, Index most) {
  Index size = std::ssize(list);
  visit(field_name(name, ".size"), size);
  resize_stored(list, size, most, name);
}

/// Visits a std::vector of numbers of any length.
template <class List>
void visit_numbers(auto&& visit, std::string_view name, List& list) {
  visit_size(visit, name, list, most_stored_numbers);
  visit(name, list);
}

/// One field's numbers from all objects of a list.
struct FieldColumn {
  std::string name;
  std::vector<double> numbers{};
  std::size_t read = 0;
};

// The next two visitors are classes, not lambdas, so that all lists share their instantiations.

/// Appends an object's fields to their columns, which the first object makes.
struct ColumnWriter {
  std::vector<FieldColumn>& columns;
  std::size_t next = 0;

  void operator()(const std::string& name, const auto& field) {
    std::vector<double>& numbers = column(name).numbers;
    for_each_number(field, [&](auto number) { numbers.push_back(double(number)); });
  }

  [[gnu::noinline]] FieldColumn& column(const std::string& name) {
    if (next == columns.size()) columns.push_back({name});
    return columns[next++];
  }
};

/// Fills an object's fields with the next numbers of their columns.
struct ColumnReader {
  std::string_view list;
  FieldColumn* next;

  void operator()(const std::string& /*name*/, auto& field) {
    FieldColumn& from = *next++;
    for_each_number(field, [&]<class Number>(Number& number) {
      require(from.read < from.numbers.size(), "the stored ", list, ".", from.name, " is short");
      number = static_cast<Number>(from.numbers[from.read++]);
    });
  }
};

template <class Object>
[[gnu::noinline]] std::vector<FieldColumn> columns_of(const std::vector<Object>& list) {
  std::vector<FieldColumn> columns;
  const Object blank{};
  for_each_field(blank, ColumnWriter{columns});
  for (FieldColumn& column : columns) column.numbers.clear();
  for (const Object& item : list) for_each_field(item, ColumnWriter{columns});
  return columns;
}

/// Visits the columns' lengths, and then each at the length that was loaded.
[[gnu::noinline]] void visit_each_column(auto&& visit, std::string_view name,
                                         std::vector<FieldColumn>& columns) {
  std::vector<Index> lengths(columns.size());
  for (std::size_t at = 0; at < columns.size(); ++at) lengths[at] = std::ssize(columns[at].numbers);
  visit(field_name(name, ".lengths"), lengths);
  for (auto length = lengths.begin(); FieldColumn & column : columns) {
    resize_stored(column.numbers, *length++, most_stored_numbers, name);
    visit(field_name(name, ".", column.name), column.numbers);
  }
}

/// Visits a std::vector of objects by columns: NAME.FIELD holds that field's numbers from all of
/// them, and NAME.lengths how many those are. The count of stored tensors therefore does not grow
/// with the list.
template <class List>
void visit_columns(auto&& visit, std::string_view name, List& list) {
  std::vector<FieldColumn> columns = columns_of(list);
  visit_size(visit, name, list, Index{1} << 16);
  visit_each_column(visit, name, columns);
  if constexpr (Writable<List>) {
    for (auto& item : list) for_each_field(item, ColumnReader{name, columns.data()});
  }
}

/// A visitor that hashes numbers.
struct FieldHasher {
  std::uint64_t hash = 0;

  void operator()(const std::string& /*name*/, const auto& field) {
    for_each_number(field, [&](auto number) { mix_into(hash, number); });
  }
};

/// A hash of every number in the fields of `object`.
template <HasFields Object>
std::uint64_t fingerprint(const Object& object) {
  FieldHasher hasher;
  for_each_field(object, hasher);
  return hasher.hash;
}

}  // namespace sigrep::detail
