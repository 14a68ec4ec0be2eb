#pragma once

#include <array>
#include <bit>
#include <sigrep/core/lanes.hpp>

// k(s, t), the kernel of x up to s and y up to t, solves k_st = r k on each cell of a grid, with a
// column for each step of x and a row for each step of y. A scheme carries k across a row of cells.
//
// It holds k along an edge as derivatives: k(s, 0) = sum A_n s^n / n! on a cell's bottom, and
// k(0, t) = sum B_n t^n / n! on its left side. A_0 = B_0 is the corner, which only the side stores.

namespace sigrep::detail {

/// The most derivatives on an edge.
inline constexpr int max_order = 48;

/// Entry [n][k] is n! / (n + k)!.
template <Real T>
inline constexpr auto factorial_ratios = [] {
  std::array<std::array<T, max_order + 1>, max_order + 1> ratios{};
  for (int n = 0; auto& row : ratios) {
    double ratio = 1;
    for (int k = 0; T & entry : row) {
      entry = static_cast<T>(ratio);
      ratio /= n + ++k;
    }
    ++n;
  }
  return ratios;
}();

template <Real T>
[[gnu::always_inline]] inline T factorial_ratio(int n, int k) {
  return factorial_ratios<T>.data()[n].data()[k];
}

template <Real T>
[[gnu::always_inline]] inline Lanes<T> magnitude(Lanes<T> lanes) {
  return std::bit_cast<Lanes<T>>(std::bit_cast<Lanes<BitsOf<T>>>(lanes) & (~BitsOf<T>{0} >> 1));
}

template <Real T>
[[gnu::always_inline]] inline void copy_edge(const Lanes<T>* from, int count, Lanes<T>* to) {
#pragma GCC unroll 12
  for (int n = 0; n < count; ++n) to[n] = in_register(from[n]);  // and so not a call of memcpy
}

/// powers[n] = r^n / n! for n <= order.
template <Real T, class Order>
[[gnu::always_inline]] inline void write_powers(Lanes<T> r, Order order, Lanes<T>* powers) {
  powers[0] = broadcast(T(1));
  powers[1] = r;
#pragma GCC unroll 12
  for (int n = 2; n <= order; ++n) powers[n] = powers[n - 1] * (r * factorial_ratio<T>(n - 1, 1));
}

/// What an edge with its corner feeds to derivative n of the edges across it, over r^n / n!.
template <Real T>
[[gnu::always_inline]] inline Lanes<T> inflow(int n, const Lanes<T>* edge, int terms) {
  Lanes<T> sum = edge[0];
#pragma GCC unroll 12
  for (int k = 1; k <= terms; ++k) sum = edge[k] * factorial_ratio<T>(n, k) + sum;
  return sum;
}

/// Its transpose.
template <Real T>
[[gnu::always_inline]] inline void add_outflow(int n, Lanes<T> cotangent, Lanes<T>* edge,
                                               int terms) {
  edge[0] += cotangent;
#pragma GCC unroll 12
  for (int k = 1; k <= terms; ++k) edge[k] = cotangent * factorial_ratio<T>(n, k) + edge[k];
}

template <Real T>
struct CellRow {
  Index cells;
  const Lanes<T>* r;
  const Lanes<T>* bottoms;
  Lanes<T>* tops;       // may be the bottoms
  Lanes<T>* side;       // the first cell's left side, which becomes the last one's right side
  Lanes<T>* side_tape;  // takes each cell's left side, unless it is null
  Lanes<T>* peak;       // the greatest |k| at a corner so far
};

template <Real T>
struct CellRowBackward {
  Index cells;
  Lanes<T>* r;  // becomes its cotangent
  const Lanes<T>* bottoms;
  const Lanes<T>* side_tape;
  Lanes<T>* by_edges;  // the cotangents of the tops, which become those of the bottoms
  Lanes<T>* by_side;   // that of the right side, which becomes that of the left
};

template <Real T>
struct Scheme {
  int order = 0;
  int edge_size = 0;
  int side_size = 0;  // on the axis its first entry is 1, and the others are 0
  void (*advance)(int order, const CellRow<T>&) = nullptr;
  void (*retreat)(int order, const CellRowBackward<T>&) = nullptr;
  T (*rise)(int entry) = nullptr;  // what an entry of an edge adds to k from end to end
};

}  // namespace sigrep::detail
