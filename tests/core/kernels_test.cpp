#include <cmath>
#include <limits>
#include <sigrep/core.hpp>

#include "support/test.hpp"

using namespace sigrep;

namespace {

/// The largest relative error on [-range, range], in units of the scalar's epsilon.
template <Real T>
double worst_error(auto function, auto truth, double range) {
  Random random(1);
  long double worst = 0;
  for (int draw = 0; draw < 20'000; ++draw) {
    const auto x = static_cast<T>(range * (2 * random.uniform() - 1));
    const long double expected = truth(static_cast<long double>(x));
    worst = std::max(worst, std::abs(function(broadcast(x))[1] / expected - 1));
  }
  return static_cast<double>(worst / std::numeric_limits<T>::epsilon());
}

/// Small integers, whose products and sums are exact.
template <Real T>
RowMatrix<T> integers(Index rows, Index cols, Random& random) {
  return RowMatrix<T>::NullaryExpr(rows, cols, [&] { return T(random.below(17) - 8); });
}

}  // namespace

TEMPLATE_TEST_CASE("exp, tanh and the sigmoid are accurate", "", float, double) {
  using T = TestType;
  const double range = GENERATE(1e-20, 1e-3, 0.5, 4.0, 30.0, sizeof(T) == 4 ? 86.0 : 707.0);
  CAPTURE(range);
  CHECK(worst_error<T>([](auto x) { return exp_lanes(x); }, [](auto x) { return std::exp(x); },
                       range) < 2);
  CHECK(worst_error<T>(Tanh{}, [](auto x) { return std::tanh(x); }, range) < 3);
  CHECK(worst_error<T>(Sigmoid{}, [](auto x) { return 1 / (1 + std::exp(-x)); }, range) < 3);
}

TEMPLATE_TEST_CASE("activations saturate, and pass a NaN on", "", float, double) {
  using Limits = std::numeric_limits<TestType>;
  const auto huge = broadcast(GENERATE(TestType(800), Limits::max()));
  CHECK(tanh_lanes(huge)[0] == 1);
  CHECK(tanh_lanes(-huge)[0] == -1);
  CHECK(sigmoid_lanes(huge)[0] == 1);
  CHECK(sigmoid_lanes(-huge)[0] == 0);
  CHECK(exp_lanes(-huge)[0] == 0);
  const auto nan = broadcast(Limits::quiet_NaN());
  for (const auto lanes : {exp_lanes(huge), exp_lanes(nan), tanh_lanes(nan), sigmoid_lanes(nan)}) {
    CHECK_FALSE(is_finite<TestType>(lanes[0]));
  }
}

TEST_CASE("multiply_add equals the plain product at every remainder and layout") {
  constexpr Index depth = 5;
  Random random(2);
  const auto check = [&](auto rows, auto vectors) {
    const Index cols = vectors * lane_count<float>;
    const auto a = integers<float>(Index{rows}, depth, random);
    const auto b = integers<float>(depth, cols, random);
    const auto start = integers<float>(Index{rows}, cols, random);
    const RowMatrix<float> expected = 2 * (start + a.lazyProduct(b));
    const auto product = [&](BroadcastOperand<float> left, LanesOperand<float> right) {
      RowMatrix<float> c = start;
      multiply_add(
          rows, vectors, depth, left, right, [&](Index i, Index j) { return load_lanes(&c(i, j)); },
          [&](Index i, Index j, Lanes<float> sum) { store_lanes(&c(i, j), sum * 2); });
      return c;
    };
    CHECK(product({a.data(), depth, 1}, {b.data(), cols}) == expected);

    constexpr Index width = panel_width<float>;
    const RowMatrix<float> transposed = a.transpose();
    RowMatrix<float> packed(ceil_div(cols, width) * depth, width);
    for (Index j = 0; j < cols; ++j)
      packed.block(j / width * depth, j % width, depth, 1) = b.col(j);
    CHECK(product({transposed.data(), 1, rows}, {packed.data(), width, depth * width}) == expected);
  };
  for (Index rows = 1; rows <= 13; ++rows) {
    for (Index vectors = 1; vectors <= 7; ++vectors) check(rows, vectors);
  }
  check(fixed_size<1>, fixed_size<11>);
  check(fixed_size<9>, fixed_size<3>);
}
