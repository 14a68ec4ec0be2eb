#pragma once

#include <atomic>
#include <sigrep/algebra/shape.hpp>

namespace sigrep::detail {

/// `Table(dim, depth)`, built on first use and kept until the program ends.
template <class Table>
const Table& table_at_run_time(TensorShape shape) {
  struct Entry {
    TensorShape shape;
    Table table;
    Entry* next;
  };
  // A list that only grows, so readers take no lock. Threads that race each add an equal table.
  static std::atomic<Entry*> head = nullptr;
  for (const Entry* entry = head; entry != nullptr; entry = entry->next) {
    if (entry->shape == shape) return entry->table;
  }
  auto* const entry = new Entry{shape, Table(shape.dim, shape.depth), head};
  while (!head.compare_exchange_weak(entry->next, entry)) continue;
  return entry->table;
}

/// The same for either kind of shape.
template <class Table, int Dim, int Depth>
const Table& cached_table([[maybe_unused]] Shape<Dim, Depth> shape) {
  if constexpr (Dim == dynamic) {
    return table_at_run_time<Table>(shape);
  } else {
    static const Table kept(Dim, Depth);
    return kept;
  }
}

}  // namespace sigrep::detail
