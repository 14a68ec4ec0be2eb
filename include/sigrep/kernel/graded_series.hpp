#pragma once

#include <sigrep/core/extent.hpp>
#include <sigrep/kernel/scheme.hpp>
#include <utility>
#include <vector>

// The scheme of the kernel truncated at a depth. It keeps the power series apart by level, which is
// the degree in r. Level m is a polynomial of degree m along an edge, so nothing is approximated:
//
//     A'(m, n) = sum over q < n of p_q A(m - q, n - q)  +  p_n sum over k of B(m - n, k) n! / (n +
//     k)!
//
// A level reads only those below it, so levels go from the top down, in place.

namespace sigrep::detail {

/// Where the derivatives 0 ... level of a level start. Edges have room for the corner too.
constexpr int graded_start(int level) { return level * (level + 1) / 2; }

/// Adds to level `level` of `along` what the lower levels of both edges give it.
template <Real T>
[[gnu::always_inline]] inline void advance_level(int level, const Lanes<T>* powers, Lanes<T>* along,
                                                 const Lanes<T>* across) {
#pragma GCC unroll 6
  for (int n = 1; n <= level; ++n) {
    Lanes<T> sum = powers[n] * inflow<T>(n, across + graded_start(level - n), level - n);
#pragma GCC unroll 6
    for (int q = 1; q < n; ++q) sum = powers[q] * along[graded_start(level - q) + n - q] + sum;
    along[graded_start(level) + n] += sum;
  }
}

/// Its transpose, which returns the cotangent of r.
template <Real T>
[[gnu::always_inline]] inline Lanes<T> retreat_level(int level, const Lanes<T>* powers,
                                                     const Lanes<T>* along, const Lanes<T>* across,
                                                     Lanes<T>* by_along, Lanes<T>* by_across) {
  Lanes<T> by_r{};
#pragma GCC unroll 6
  for (int n = 1; n <= level; ++n) {
    const Lanes<T> cotangent = by_along[graded_start(level) + n];
    const int source = graded_start(level - n);
    Lanes<T> slope = powers[n - 1] * inflow<T>(n, across + source, level - n);
    add_outflow<T>(n, cotangent * powers[n], by_across + source, level - n);
#pragma GCC unroll 6
    for (int q = 1; q < n; ++q) {
      const int at = graded_start(level - q) + n - q;
      slope = powers[q - 1] * along[at] + slope;
      by_along[at] = powers[q] * cotangent + by_along[at];
    }
    by_r = cotangent * slope + by_r;
  }
  return by_r;
}

template <Real T, class Depth>
void advance_graded(int any_depth, const CellRow<T>& row) {
  const int depth = to_extent<static_extent<Depth>>(any_depth);
  const int size = graded_start(depth + 1);
  Lanes<T> powers[max_order + 1];
  Lanes<T>* const left = row.side;
  Lanes<T> greatest = *row.peak;  // of any level
  for (Index cell = 0; cell < row.cells; ++cell) {
    Lanes<T>* const edge = row.tops + cell * size;
    if (row.side_tape) copy_edge<T>(left, size, row.side_tape + cell * size);
    if (row.tops != row.bottoms) copy_edge<T>(row.bottoms + cell * size, size, edge);
    write_powers<T>(row.r[cell], depth, powers);
#pragma GCC unroll 6
    for (int level = 0; level <= depth; ++level)
      edge[graded_start(level)] = left[graded_start(level)];
#pragma GCC unroll 6
    for (int level = depth; level >= 1; --level) {
      left[graded_start(level)] = inflow<T>(0, edge + graded_start(level), level);
      advance_level<T>(level, powers, edge, left);
      advance_level<T>(level, powers, left, edge);
      greatest = max_lanes(greatest, magnitude<T>(left[graded_start(level)]));
    }
  }
  *row.peak = greatest;
}

template <Real T, class Depth>
void retreat_graded(int any_depth, const CellRowBackward<T>& row) {
  const int depth = to_extent<static_extent<Depth>>(any_depth);
  const int size = graded_start(depth + 1);
  Lanes<T> powers[max_order + 1];
  std::vector<Lanes<T>> bottom(static_cast<std::size_t>(size));
  Lanes<T>* const by_left = row.by_side;
  for (Index cell = row.cells - 1; cell >= 0; --cell) {
    const Lanes<T>* const left = row.side_tape + cell * size;
    Lanes<T>* const by_edge = row.by_edges + cell * size;
    Lanes<T>* const edge = bottom.data();
    copy_edge<T>(row.bottoms + cell * size, size, edge);
    write_powers<T>(row.r[cell], depth, powers);
    Lanes<T> by_r{};
#pragma GCC unroll 6
    for (int level = 0; level <= depth; ++level) {
      const int start = graded_start(level);
      edge[start] = left[start];
      by_r += retreat_level<T>(level, powers, edge, left, by_edge, by_left) +
              retreat_level<T>(level, powers, left, edge, by_left, by_edge);
      add_outflow<T>(0, std::exchange(by_left[start], Lanes<T>{}), by_edge + start, level);
    }
#pragma GCC unroll 6
    for (int level = 0; level <= depth; ++level) {
      by_left[graded_start(level)] += std::exchange(by_edge[graded_start(level)], Lanes<T>{});
    }
    row.r[cell] = by_r;
  }
}

template <Real T>
Scheme<T> graded_scheme(int depth) {
  const auto rise = [](int entry) {
#pragma GCC unroll 6
    for (int level = 0; entry > level; ++level) entry -= level + 1;
    return entry == 0 ? T(0) : factorial_ratio<T>(0, entry);
  };
  const int size = graded_start(depth + 1);
  Scheme<T> scheme{depth, size, size, nullptr, nullptr, rise};
  // The usual depths are unrolled; the code grows with the cube of the depth.
  fixed_if_small<1, 5>(depth, [&]<class Depth>(Depth /*depth*/) {
    scheme.advance = advance_graded<T, Depth>;
    scheme.retreat = retreat_graded<T, Depth>;
  });
  return scheme;
}

}  // namespace sigrep::detail
