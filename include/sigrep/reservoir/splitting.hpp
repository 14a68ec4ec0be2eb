#pragma once

#include <functional>
#include <sigrep/algebra/shape.hpp>
#include <sigrep/reservoir/jet.hpp>
#include <sigrep/reservoir/solver.hpp>

namespace sigrep {

/// The splitting theorem's linear map W: along dY = sum_i V_i(Y) du^i from `start`,
///
///     g(Y) = W * signature<Depth>(u).coeffs() + O(|u|^(Depth + 1)).
///
/// Column i_1 ... i_m is (V_i1 ... V_im g)(start), and there is a row per output of g. `fields` and
/// `g` are called on vectors of Jets, so write them for any scalar; g returns a number or a vector.
template <int Dim, int Depth, class Fields, class Start, class Observable = std::identity>
auto splitting_map(const Fields& fields, const Eigen::MatrixBase<Start>& start,
                   const Observable& g = {}) {
  using T = typename Start::Scalar;
  using Number = Jet<T, Depth>;
  using State = Eigen::Matrix<Number, Start::RowsAtCompileTime, 1>;
  static_assert(
      VectorFields<Fields, State, Dim>,
      "sigrep: splitting_map differentiates fields(x, du), so x must be generic in its scalar");
  const auto observe = [&](const State& x) -> Vector<Number> {
    if constexpr (std::same_as<std::remove_cvref_t<decltype(g(x))>, Number>) {
      return Vector<Number>::Constant(1, g(x));
    } else {
      return g(x);
    }
  };

  // V_i1 ... V_im g is the factor of e_1 ... e_m in g(x_m),
  // where x_j = x_(j-1) + e_j V_ij(x_(j-1)).
  RowMatrix<T> map;
  const auto visit = [&](const auto& self, const State& x, Index word, int length) -> void {
    const Vector<Number> values = observe(x);
    const std::size_t next = std::size_t{1} << length;
    if (word == 0) map.resize(values.size(), tensor_size<Dim, Depth>);
    for (Index row = 0; row < map.rows(); ++row) map(row, word) = values[row][next - 1];
    for (int letter = 0; length < Depth && letter < Dim; ++letter) {
      const State field = fields(x, Point<double, Dim>(Point<double, Dim>::Unit(letter)));
      require(field.size() == x.size(), "fields: expected ", x.size(), " entries, got ",
              field.size());
      State moved = x;
      for (Index row = 0; row < x.size(); ++row) {
        for (std::size_t subset = 0; subset < next; ++subset)
          moved[row][next + subset] = field[row][subset];
      }
      self(self, moved, Dim * word + 1 + letter, length + 1);
    }
  };
  visit(visit, start.template cast<Number>(), 0, 0);
  if constexpr (Real<T>) {
    require(all_finite(map.data(), map.size()),
            "start: the fields or g have no finite derivatives here");
  }
  return map;
}

}  // namespace sigrep
