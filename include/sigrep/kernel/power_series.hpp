#pragma once

#include <algorithm>
#include <sigrep/core/extent.hpp>
#include <sigrep/kernel/scheme.hpp>

// The scheme of the whole kernel: the power series on a cell (Cass, Piatti and Pei, 2025), up to
// an order N. With p_m = r^m / m!, the top edge is
//
//     A'_n = sum over m < n of p_m A_(n-m)  +  p_n sum over k of B_k n! / (n + k)!
//
// and the right side is the same with A and B exchanged.

namespace sigrep::detail {

/// Up to this order the three arrays of a cell fit 32 registers, and its loops are unrolled.
inline constexpr int max_fixed_order = 10;

template <class Order>
inline constexpr int edge_room = (is_fixed<Order> ? static_extent<Order> : max_order) + 1;

/// The terms that feed derivative n. Those with n + k = M sum to less than (2 R)^M / M!^2, which
/// from M = 2 + 5 N / 4 on is below the error R^(N+1) / (N + 1)!^2 of the order itself.
constexpr int inflow_terms(int order, int n) { return std::min(order, order + 1 + order / 4 - n); }

/// Derivative n of the edge opposite `along`.
template <Real T>
[[gnu::always_inline]] inline Lanes<T> opposite(int order, int n, const Lanes<T>* powers,
                                                const Lanes<T>* along, const Lanes<T>* across) {
  Lanes<T> sum = along[n];
#pragma GCC unroll 12
  for (int m = 1; m < n; ++m) sum = powers[m] * along[n - m] + sum;
  return powers[n] * inflow<T>(n, across, inflow_terms(order, n)) + sum;
}

template <Real T, class Order>
void advance_series(int any_order, const CellRow<T>& row) {
  const int order = to_extent<static_extent<Order>>(any_order);
  const auto [cells, r, bottoms, tops, side, side_tape, peak] = row;
  Lanes<T> greatest = *peak;
  Lanes<T> bottom[edge_room<Order>], left[edge_room<Order>], powers[edge_room<Order>];
  copy_edge<T>(side, order + 1, left);
  for (Index cell = 0; cell < cells; ++cell) {
    if (side_tape) copy_edge<T>(left, order + 1, side_tape + cell * (order + 1));
    write_powers<T>(r[cell], order, powers);
    bottom[0] = left[0];
    copy_edge<T>(bottoms + cell * order, order, bottom + 1);
#pragma GCC unroll 12
    for (int n = 1; n <= order; ++n) {
      tops[cell * order + n - 1] = opposite<T>(order, n, powers, bottom, left);
    }
#pragma GCC unroll 12
    for (int n = order; n >= 1; --n) left[n] = opposite<T>(order, n, powers, left, bottom);
    left[0] = inflow<T>(0, bottom, order);
    greatest = max_lanes(greatest, magnitude<T>(left[0]));
  }
  *peak = greatest;
  copy_edge<T>(left, order + 1, side);
}

/// Takes the cotangent of the edge opposite `along` back through the sums over m, in place. It
/// leaves those of the inflows in `by_inflow`, and returns that of r, from dp_m / dr = p_(m-1).
template <Real T>
[[gnu::always_inline]] inline Lanes<T> retreat_edge(int order, const Lanes<T>* powers,
                                                    const Lanes<T>* along, const Lanes<T>* across,
                                                    Lanes<T>* cotangent, Lanes<T>* by_inflow) {
  Lanes<T> by_r{};
#pragma GCC unroll 12
  for (int n = 1; n <= order; ++n) {
    by_inflow[n] = cotangent[n] * powers[n];
    by_r += (n == 1 ? cotangent[1] : cotangent[n] * powers[n - 1]) *
            inflow<T>(n, across, inflow_terms(order, n));
#pragma GCC unroll 12
    for (int m = 1; n + m <= order; ++m) cotangent[n] = powers[m] * cotangent[n + m] + cotangent[n];
    if (n > 1) by_r = along[n - 1] * cotangent[n] + by_r;
  }
  return by_r;
}

template <Real T, class Order>
void retreat_series(int any_order, const CellRowBackward<T>& row) {
  const int order = to_extent<static_extent<Order>>(any_order);
  const auto [cells, r, bottoms, side_tape, by_edges, by_side] = row;
  constexpr int room = edge_room<Order>;
  Lanes<T> bottom[room], powers[room], by_bottom[room], by_left[room], from_left[room],
      from_bottom[room];
  copy_edge<T>(by_side, order + 1, by_left);
  for (Index cell = cells - 1; cell >= 0; --cell) {
    const Lanes<T>* const left = side_tape + cell * (order + 1);
    write_powers<T>(r[cell], order, powers);
    bottom[0] = left[0];
    copy_edge<T>(bottoms + cell * order, order, bottom + 1);
    copy_edge<T>(by_edges + cell * order, order, by_bottom + 1);
    r[cell] = retreat_edge<T>(order, powers, bottom, left, by_bottom, from_left) +
              retreat_edge<T>(order, powers, left, bottom, by_left, from_bottom);
    by_bottom[0] = Lanes<T>{};
    add_outflow<T>(0, by_left[0], by_bottom, order);
    by_left[0] = Lanes<T>{};
#pragma GCC unroll 12
    for (int n = 1; n <= order; ++n) {
      add_outflow<T>(n, from_bottom[n], by_bottom, inflow_terms(order, n));
      add_outflow<T>(n, from_left[n], by_left, inflow_terms(order, n));
    }
    by_left[0] += by_bottom[0];
    copy_edge<T>(by_bottom + 1, order, by_edges + cell * order);
  }
  copy_edge<T>(by_left, order + 1, by_side);
}

template <Real T>
Scheme<T> series_scheme(int order) {
  Scheme<T> scheme{order, order, order + 1};
  scheme.rise = [](int entry) { return factorial_ratio<T>(0, entry + 1); };
  fixed_if_small<1, max_fixed_order>(order, [&]<class Order>(Order /*order*/) {
    scheme.advance = advance_series<T, Order>;
    scheme.retreat = retreat_series<T, Order>;
  });
  return scheme;
}

}  // namespace sigrep::detail
