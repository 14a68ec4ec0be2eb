#include <sigrep/algebra.hpp>
#include <sigrep/core/random.hpp>

#include "support/rational.hpp"
#include "support/test.hpp"

namespace sigrep::test {
namespace {

using Exact = Tensor<Rational, 3, 4>;

Exact random_tensor(Random& random, int constant, int depth = Exact::depth) {
  Exact x;
  for (Index i = 0; i < level_start(3, depth + 1); ++i) x.coeffs()[i] = random.below(7) - 3;
  x.coeffs()[0] = constant;
  return x;
}

/// The signature of three steps with whole coordinates.
Exact random_signature(Random& random) {
  Exact signature = Exact::identity();
  for (int step = 0; step < 3; ++step) signature *= exp(random_tensor(random, 0, 1));
  return signature;
}

}  // namespace

TEST_CASE("two unit steps give the known coefficients") {
  Tensor<Rational, 2, 3> right;
  Tensor<Rational, 2, 3> up;
  right[{0}] = 1;
  up[{1}] = 1;
  const auto signature = exp(right) * exp(up);
  const std::vector<int> sixths{6, 6, 6, 3, 6, 0, 3, 1, 3, 0, 3, 0, 0, 0, 1};
  for (int i = 0; i < 15; ++i) CHECK(signature.coeffs()[i] == Rational(sixths[i], 6));

  // Baker, Campbell and Hausdorff: x + y + [x,y] / 2 + [x,[x,y]] / 12 + [[x,y],y] / 12
  const auto brackets = to_log_signature<Basis::lyndon_brackets>(signature);
  const std::vector<int> twelfths{12, 12, 6, 1, 1};
  for (int i = 0; i < 5; ++i) CHECK(brackets.coeffs()[i] == Rational(twelfths[i], 12));
  CHECK(brackets[{0, 1}] == Rational(1, 2));
}

TEST_CASE("the algebra's laws hold exactly") {
  Random random(GENERATE(1U, 2U, 3U));
  const Exact a = random_tensor(random, 2);
  const Exact b = random_tensor(random, -1);
  const Exact nilpotent = random_tensor(random, 0);

  CHECK((a * b) * nilpotent == a * (b * nilpotent));
  CHECK(a * (b - nilpotent) == a * b + -(a * nilpotent));
  CHECK_FALSE(a * b == b * a);
  CHECK((a * b)[{2, 0}] == a[{}] * b[{2, 0}] + a[{2}] * b[{0}] + a[{2, 0}] * b[{}]);
  CHECK(inverse(a) * a == Exact::identity());
  CHECK(a * inverse(a) == Exact::identity());
  CHECK(log(exp(nilpotent)) == nilpotent);
  CHECK(exp(nilpotent) * exp(nilpotent) == exp(Rational(2) * nilpotent));
  CHECK(dilate(a * b, 3) == dilate(a, 3) * dilate(b, 3));
  CHECK(dilate(a, 3)[{1, 1, 0}] == 27 * a[{1, 1, 0}]);
}

TEST_CASE("signatures turn the shuffle product into the ordinary one") {
  Random random(GENERATE(1U, 2U, 3U));
  const Exact signature = random_signature(random);
  for (const int depth : {1, 2}) {
    const Exact a = random_tensor(random, 2, depth);
    const Exact b = random_tensor(random, 1, 4 - depth);
    CHECK(dot(a, signature) * dot(b, signature) == dot(shuffle(a, b), signature));
    CHECK(shuffle(a, b) == shuffle(b, a));
  }
}

TEST_CASE("the shuffle of two words is the sum of their interleavings") {
  Exact left;
  Exact right;
  Exact sum;
  left[{0, 1}] = 1;
  right[{0}] = 1;
  sum[{0, 0, 1}] = 2;
  sum[{0, 1, 0}] = 1;
  CHECK(shuffle(left, right) == sum);
  CHECK(shuffle(left, Exact::identity()) == left);
  CHECK(shuffle(left, sum) == Exact());  // past the last level
}

TEST_CASE("both Lyndon bases lead back to the signature") {
  Random random(GENERATE(1U, 2U, 3U));
  const Exact signature = random_signature(random);
  const auto words = to_log_signature<Basis::lyndon_words>(signature);
  const auto brackets = to_log_signature<Basis::lyndon_brackets>(signature);

  for (const Word& word : lyndon_words(3, 4)) CHECK(words[word] == log(signature)[word]);
  CHECK_FALSE((words.coeffs() == brackets.coeffs()));
  CHECK((in_basis<Basis::lyndon_words>(brackets).coeffs() == words.coeffs()));
  CHECK((in_basis<Basis::lyndon_brackets>(words).coeffs() == brackets.coeffs()));
  CHECK(to_tensor(brackets) == log(signature));
  CHECK(to_signature(words) == signature);
}

}  // namespace sigrep::test
