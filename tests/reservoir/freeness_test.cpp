// The ranks of the functions x -> V_w id(x), exactly. Floating point undercounts them, so this
// works modulo a prime, with the transcendental functions of x as further variables of the state.

#include <cstdint>
#include <sigrep/core/random.hpp>
#include <sigrep/reservoir/splitting.hpp>
#include <vector>

#include "support/test.hpp"

using namespace sigrep;

namespace {

/// An integer modulo 2^31 - 1.
struct Residue {
  static constexpr std::int64_t prime = 2'147'483'647;
  std::int64_t value = 0;

  Residue(std::int64_t integer = 0) : value((integer % prime + prime) % prime) {}
  Residue& operator+=(Residue other) { return *this = value + other.value; }
  friend Residue operator*(Residue a, Residue b) { return a.value * b.value; }
};

using Number = Jet<Residue, 5>;
using State = Vector<Number>;

enum class Sigma { identity, tanh, analytic };

/// Fields sigma(A_i x + b_i) on the state (x, p, q). Each z = (A_i x + b_i)[a] has a pair (p, q),
/// with p = z, p = tanh z, or (p, q) = exp(+-iz), in which the analytic activation is a polynomial.
struct Fields {
  State operator()(const State& state, const Point<double, 2>& du) const {
    const Index letter = du[0] == 0 ? 1 : 0;
    State change(state.size());
    for (Index unit = 0; unit < size; ++unit) {
      const Index pair = size + 2 * (letter * size + unit);
      change[unit] = sigma == Sigma::analytic ? series(state[pair], 0) + series(state[pair + 1], 8)
                                              : state[pair];
    }
    for (Index z = 0; z < 2 * size; ++z) {
      Number rate;
      for (Index unit = 0; unit < size; ++unit) rate += drawn[16 + z * size + unit] * change[unit];
      const Number &p = state[size + 2 * z], &q = state[size + 2 * z + 1];
      change[size + 2 * z] = sigma == Sigma::identity ? rate
                             : sigma == Sigma::tanh   ? rate - p * p * rate
                                                      : p * rate;
      change[size + 2 * z + 1] = -(q * rate);
    }
    return change;
  }

  Number series(const Number& p, Index first) const {
    Number sum;
    for (Index j = first; j < first + 8; ++j) sum = (sum + drawn[j]) * p;
    return sum;
  }

  Sigma sigma;
  Index size;
  Vector<Residue> drawn;  // 16 coefficients of the activation, the matrices, and the biases
};

Residue inverse(Residue x) {
  Residue result = 1;
  for (std::int64_t power = Residue::prime - 2; power > 0; power /= 2, x = x * x) {
    if (power % 2 == 1) result = result * x;
  }
  return result;
}

/// The ranks over the words of length 1 to m, for m = 1 ... 5.
std::vector<int> ranks(Sigma sigma, Index size) {
  Random random(1);
  const auto draw = [&] { return Residue(random.below(Residue::prime)); };
  const Fields fields{sigma, size, Vector<Residue>::NullaryExpr(28, draw)};
  RowMatrix<Residue> values(70, 63);
  for (Index row = 0; row < values.rows(); row += size) {
    Vector<Residue> start = Vector<Residue>::NullaryExpr(5 * size, draw);
    for (Index z = 0; z < 2 * size; ++z) {
      Residue& p = start[size + 2 * z];
      if (sigma == Sigma::identity) p = fields.drawn[24 + z];
      for (Index unit = 0; sigma == Sigma::identity && unit < size; ++unit)
        p += fields.drawn[16 + z * size + unit] * start[unit];
      start[size + 2 * z + 1] = inverse(p);
    }
    values.middleRows(row, size) = splitting_map<2, 5>(fields, start).topRows(size);
  }

  std::vector<int> result;
  for (int word = 1, rank = 0; word < 63; ++word) {
    Index row = rank;
    while (row < values.rows() && values(row, word).value == 0) ++row;
    if (row < values.rows()) {
      values.row(row).swap(values.row(rank));
      for (row = rank + 1; row < values.rows(); ++row) {
        const Residue factor = Residue(-1) * values(row, word) * inverse(values(rank, word));
        for (Index col = word; col < 63; ++col) values(row, col) += factor * values(rank, col);
      }
      ++rank;
    }
    if (word + 1 == level_start(2, static_cast<int>(result.size()) + 2)) result.push_back(rank);
  }
  return result;
}

}  // namespace

TEST_CASE("two nonlinear units are free to depth 5; one unit, and linear fields, are not") {
  const std::vector free{2, 6, 14, 30, 62};
  CHECK(ranks(Sigma::tanh, 2) == free);
  CHECK(ranks(Sigma::analytic, 2) == free);
  CHECK(ranks(Sigma::identity, 2) == std::vector{2, 6, 6, 6, 6});
  CHECK(ranks(Sigma::tanh, 1) == std::vector{2, 6, 12, 20, 30});
  CHECK(ranks(Sigma::analytic, 1) == std::vector{2, 6, 14, 29, 57});
}
