#include <limits>
#include <sigrep/algebra.hpp>

#include "support/paths.hpp"

namespace sigrep::test {
namespace {

using Small = Tensor<double, 3, 4>;

Small random_tensor(std::uint64_t seed, double constant) {
  Small x;
  Random(seed).fill_normal(x.coeffs(), 0.5);
  x[{}] = constant;
  return x;
}

}  // namespace

TEST_CASE("words, indices and names agree") {
  for (Index index = 0; index < 121; ++index) CHECK(word_index(word_at(index, 3), 3) == index);
  CHECK(word_at(5, 2) == Word{1, 0});
  CHECK(Tensor<double, 2, 2>::names({"t", "x"}) ==
        std::vector<std::string>{"()", "(t)", "(x)", "(t,t)", "(t,x)", "(x,t)", "(x,x)"});
  CHECK(lyndon_words(2, 3) == std::vector<Word>{{0}, {1}, {0, 1}, {0, 0, 1}, {0, 1, 1}});
  CHECK(LogSignature<double, 2, 3, Basis::lyndon_brackets>::names({"t", "x"})[4] == "[[t,x],x]");
  CHECK(LogSignature<double, 2, 3, Basis::lyndon_words>::names()[4] == "(0,1,1)");
  CHECK(std::ssize(lyndon_words(4, 6)) == log_signature_size<4, 6>);
  CHECK(log_signature_size<4, 6> == 964);
}

TEST_CASE("exp and log invert each other at any level 0") {
  const Small x = random_tensor(1, 0.7);
  CHECK(relative_error(log(exp(x)).coeffs(), x.coeffs()) < 1e-14);
  CHECK(relative_error(exp(log(x)).coeffs(), x.coeffs()) < 1e-13);
}

TEST_CASE("the gradients of the product, exp and log match finite differences") {
  Small a = random_tensor(1, 1.3);
  Small b = random_tensor(2, -0.4);
  const Small cotangent = random_tensor(3, 0.8);
  const auto check = [&](const Small& gradient, Small& x, const std::function<Small()>& f) {
    const auto loss = [&] { return dot(cotangent, f()); };
    CHECK(relative_error(gradient.coeffs(), central_differences(x.data(), x.size, loss)) < 1e-8);
  };
  check(product_backward(a, b, cotangent).left, a, [&] { return a * b; });
  check(product_backward(a, b, cotangent).right, b, [&] { return a * b; });
  check(exp_backward(a, cotangent), a, [&] { return exp(a); });
  check(log_backward(a, cotangent), a, [&] { return log(a); });
}

TEST_CASE("batched operations match single ones, from either storage order") {
  RowMatrix<double> a(150, Small::size);
  Eigen::MatrixXd b(150, Small::size);
  Random(1).fill_normal(a);
  Random(2).fill_normal(b);
  a.col(0).setConstant(1.5);
  const auto pair = products_backward<3, 4>(a, b, a);
  const std::vector<RowMatrix<double>> batched{
      products<3, 4>(a, b),      exps<3, 4>(a), logs<3, 4>(a), exps_backward<3, 4>(a, b),
      logs_backward<3, 4>(a, b), pair.left,     pair.right};
  for (const Index row : {0, 77, 149}) {
    const Small x(a.row(row));
    const Small y(b.row(row));
    const auto gradients = product_backward(x, y, x);
    const std::vector<Small> single{
        x * y,          exp(x),         log(x), exp_backward(x, y), log_backward(x, y),
        gradients.left, gradients.right};
    for (std::size_t i = 0; i < single.size(); ++i) {
      CHECK(relative_error(Small(batched[i].row(row)).coeffs(), single[i].coeffs()) < 1e-14);
    }
  }
  a(90, 0) = -1;
  check_error([&] { logs<3, 4>(a); }, "row 90: log: level 0 must be positive");
  check_error([&] { products<3, 4>(a, b.topRows(3)); }, "expected 150 rows of 121");
}

TEST_CASE("misuse of a tensor is named") {
  Small x = Small::identity();
  check_error([&] { x[{3}]; }, "letter 3");
  check_error([&] { x[{0, 0, 0, 0, 0}]; }, "level 5");
  check_error([&] { x.level(-1); }, "level -1");
  check_error([] { inverse(Small()); }, "level 0 is zero");
  check_error([] { return Small(Vector<double>(120)); }, "expected 121, got 120");
  check_error([] { LogSignature<double, 2, 3, Basis::lyndon_words>()[{1, 0}]; }, "no Lyndon word");
  x[{1}] = 1e200;
  check_error([&] { return x * x; }, "overflows");
  x[{1}] = std::numeric_limits<double>::quiet_NaN();
  check_error([&] { return Small() * x; }, "right factor, coefficient 2");
  check_error([&] { exp(x); }, "exp, coefficient 2");
}

}  // namespace sigrep::test
