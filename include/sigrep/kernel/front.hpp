#pragma once

#include <sigrep/kernel/grid.hpp>
#include <sigrep/kernel/power_series.hpp>
#include <span>
#include <vector>

namespace sigrep::detail {

/// The edges of a row of cells, and the sides of a block of rows; or their cotangents.
template <Real T>
struct Front {
  Scheme<T> scheme{};
  std::vector<Lanes<T>> edges, sides;

  void clear(const Scheme<T>& with, Index columns) {
    scheme = with;
    edges.assign(static_cast<std::size_t>(columns * scheme.edge_size), Lanes<T>{});
    sides.assign(block_height * static_cast<std::size_t>(scheme.side_size), Lanes<T>{});
  }

  Lanes<T>* side(int row) { return sides.data() + row * scheme.side_size; }

  /// How much k rises along all the edges.
  Lanes<T> rise() const {
    Lanes<T> total{};
    for (int entry = scheme.edge_size - 1; entry >= 0; --entry) {
      Lanes<T> sum{};
      for (Index at = entry; at < std::ssize(edges); at += scheme.edge_size)
        sum += edges.data()[at];
      total += sum * scheme.rise(entry);
    }
    return total;
  }

  /// Its transpose.
  void spread_rise(Lanes<T> cotangent) {
    for (int entry = 0; entry < scheme.edge_size; ++entry) {
      const Lanes<T> share = cotangent * scheme.rise(entry);
      for (Index at = entry; at < std::ssize(edges); at += scheme.edge_size)
        edges.data()[at] = share;
    }
  }

  /// Adds or drops the highest derivatives of a power series. `spare` is working room.
  void set_order(int order, std::vector<Lanes<T>>& spare) {
    if (order == scheme.order) return;
    const Scheme<T> old = std::exchange(scheme, series_scheme<T>(order));
    const auto resize = [&](std::vector<Lanes<T>>& items, int from, int to) {
      const Index count = std::ssize(items) / from;
      spare.assign(static_cast<std::size_t>(count * to), Lanes<T>{});
      for (int n = 0; n < std::min(from, to); ++n) {
        for (Index i = 0; i < count; ++i) spare.data()[i * to + n] = items.data()[i * from + n];
      }
      items.swap(spare);
    };
    resize(edges, old.edge_size, scheme.edge_size);
    resize(sides, old.side_size, scheme.side_size);
  }
};

/// A stack of fronts, each with the grid's numbers for the block that it is about to cross.
template <Real T>
class Checkpoints {
 public:
  void clear() {
    values_.clear();
    schemes_.clear();
  }

  /// `more` says how many will follow, so that the stack seldom has to move.
  void push(const Front<T>& front, std::span<const Lanes<T>> block, Index more) {
    const std::size_t size = front.edges.size() + front.sides.size() + block.size();
    if (values_.size() + size > values_.capacity()) {
      values_.reserve(values_.size() + 3 * size * static_cast<std::size_t>(more + 1) / 2);
    }
    values_.insert(values_.end(), front.edges.begin(), front.edges.end());
    values_.insert(values_.end(), front.sides.begin(), front.sides.end());
    values_.insert(values_.end(), block.begin(), block.end());
    schemes_.push_back(front.scheme);
  }

  void pop(Front<T>& front, std::span<Lanes<T>> block, Index columns) {
    front.scheme = schemes_.back();
    const auto numbers = values_.end() - std::ssize(block);
    const auto sides = numbers - block_height * front.scheme.side_size;
    const auto edges = sides - columns * front.scheme.edge_size;
    front.edges.assign(edges, sides);
    front.sides.assign(sides, numbers);
    std::copy(numbers, values_.end(), block.begin());
    values_.erase(edges, values_.end());
    schemes_.pop_back();
  }

 private:
  std::vector<Lanes<T>> values_;
  std::vector<Scheme<T>> schemes_;
};

}  // namespace sigrep::detail
