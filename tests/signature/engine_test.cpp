#include <sigrep/signature.hpp>
#include <thread>

#include "support/paths.hpp"

namespace sigrep::test {
namespace {

/// Lengths that reach every route: no step, part blocks, several stretches, and a path to be cut.
const std::vector<Index> mixed_lengths{40,  0, 2, 131, 1,   3,  65, 64, 3000, 17,
                                       300, 5, 9, 33,  200, 66, 7,  18, 90};

/// One central difference along a random direction tests all of a gradient's entries.
void check_gradient(const RowMatrix<double>& points, int depth, const Vector<double>& cotangent,
                    const Vector<double>& gradient, double tolerance) {
  constexpr double step = 1e-6;
  RowMatrix<double> direction(points.rows(), points.cols());
  Random(2).fill_normal(direction);
  const Vector<double> change = plain_signature(points + step * direction, depth) -
                                plain_signature(points - step * direction, depth);
  const double expected = cotangent.dot(change) / (2 * step);
  CHECK(std::abs(gradient.dot(flat(direction)) - expected) <= tolerance * gradient.norm());
}

/// Forward and backward on the lanes, against the definition.
template <class T, int Dim, int Depth>
void check_shape() {
  CAPTURE(sizeof(T), Dim, Depth);
  const auto batch = random_walks<T, Dim>(mixed_lengths, 10 * Dim + Depth);
  const RowMatrix<T> sigs = signatures<Depth>(batch, {.threads = 1});
  RowMatrix<T> cotangents(sigs.rows(), sigs.cols());
  Random(1).fill_normal(cotangents);
  const auto gradients = signatures_backward<Depth>(batch, sigs, cotangents, {.threads = 1});
  CHECK(flat(signatures<Depth>(batch, {.threads = 3})) == flat(sigs));
  CHECK(flat(signatures_backward<Depth>(batch, sigs, cotangents, {.threads = 3})) ==
        flat(gradients));

  const Vector<Index> offsets = point_offsets(batch);
  for (Index path = 0; path < batch.size(); ++path) {
    CAPTURE(path);
    const RowMatrix<double> points = batch[path].template cast<double>();
    CHECK(level_error(&sigs(path, 0), plain_signature(points, Depth), Dim) < level_tolerance<T>);
    const auto check = [&](const Vector<double>& gradient) {
      check_gradient(points, Depth, flat(cotangents.row(path)), gradient,
                     std::same_as<T, float> ? 1e-4 : 1e-7);
    };
    check(flat(gradients.middleRows(offsets[path], points.rows())));
    if (points.rows() > 70) continue;
    RaggedBatch<T, Dim> alone;  // a short path on its own does not go to the lanes
    alone.push_back(batch[path]);
    check(flat(signatures_backward<Depth>(alone, sigs.row(path), cotangents.row(path))));
  }
}

}  // namespace

TEST_CASE("the lanes agree with the definition, on any number of threads") {
  check_shape<double, 1, 6>();
  check_shape<double, 5, 1>();
  check_shape<double, 2, 8>();  // too deep to rebuild
  check_shape<double, 3, 4>();
  check_shape<double, 4, 5>();
  check_shape<double, 9, 3>();
  check_shape<float, 2, 5>();
  check_shape<float, 3, 4>();
  check_shape<float, 7, 4>();
  check_shape<float, 37, 2>();
}

TEST_CASE("the rebuild recovers every word from the Lyndon prefixes") {
  const Vector<double> expected = plain_signature(random_walk<double, 3>(20, 1), 6);
  Vector<double> rebuilt = expected;
  for (Index index = 1; index < rebuilt.size(); ++index) {
    const Word word = word_at(index, 3);
    if (word.front() != std::ranges::min(word)) rebuilt[index] = 1e9;
  }
  detail::RebuildTable(3, 6).apply(rebuilt.data());
  CHECK(level_error(rebuilt.data(), expected, 3) < 1e-13);
  CHECK(detail::step_cost(4, 6, detail::Walked::all) == 7272);
  CHECK(detail::steps_worth_a_rebuild<double>(4, 5, 5) < 130);
  CHECK(detail::steps_worth_a_rebuild<double>(4, 5, 5) >= 2);
}

TEST_CASE("log-signatures on the lanes agree with the logarithm of the definition") {
  const auto batch = random_walks<double, 3>(mixed_lengths, 1);
  const auto logs = log_signatures<4, Basis::lyndon_brackets>(batch, {.threads = 1});
  const auto narrow = log_signatures<4, Basis::lyndon_brackets, float>(batch);
  CHECK(flat(log_signatures<4, Basis::lyndon_brackets>(batch, {.threads = 3})) == flat(logs));
  for (Index path = 0; path < batch.size(); ++path) {
    const auto expected = log(Tensor<double, 3, 4>(plain_signature(batch[path], 4))).coeffs();
    const LogSignature<double, 3, 4, Basis::lyndon_brackets> found(logs.row(path));
    CHECK((to_tensor(found).coeffs() - expected).norm() <= 1e-12 * expected.norm());
    CHECK((flat(narrow.row(path)) - found.coeffs()).norm() <= 1e-5 * expected.norm());
  }
}

TEMPLATE_TEST_CASE_SIG("log-signature gradients match finite differences", "", ((Basis B), B),
                       Basis::lyndon_words, Basis::lyndon_brackets) {
  Path<double, 3> points = random_walk<double, 3>(24, 1);
  const BatchView<double, 3> batch(points.data(), 2, 12);
  RowMatrix<double> cotangents(2, log_signature_size<3, 4>);
  Random(2).fill_normal(cotangents);
  const Vector<double> expected = central_differences(points.data(), points.size(), [&] {
    return flat(log_signatures<4, B>(batch)).dot(flat(cotangents));
  });
  CHECK(relative_error(flat(log_signatures_backward<4, B>(batch, cotangents)), expected) < 1e-8);
  const LogSignature<double, 3, 4, B> second(cotangents.row(1));
  CHECK(relative_error(flat(log_signature_backward(batch[1], second)), expected.tail(36)) < 1e-8);
}

TEST_CASE("signatures have their defining properties") {
  const std::uint64_t seed = GENERATE(1U, 2U, 3U, 4U);
  const Path<double, 3> path = random_walk<double, 3>(20 + 150 * static_cast<Index>(seed), seed);
  const auto sig = signature<4>(path);
  const auto check_same = [&](const Tensor<double, 3, 4>& other) {
    CHECK(level_error(other.data(), sig.coeffs(), 3) < 1e-12);
  };
  SECTION("Chen's identity") {
    check_same(signature<4>(path.topRows(13)) * signature<4>(path.bottomRows(path.rows() - 12)));
  }
  SECTION("reversal gives the inverse") {
    check_same(inverse(signature<4>(path.colwise().reverse())));
  }
  SECTION("scaling is dilation, and a shift is nothing") {
    check_same(dilate(signature<4>(4 * path.array() + 1), 0.25));
  }
  SECTION("reparametrisation") {
    Random random(seed);
    Path<double, 3> finer(2 * path.rows() - 1, 3);
    for (Index i = 0; i < finer.rows(); ++i) {
      finer.row(i) = path.row(i / 2) + random.uniform() * (path.row((i + 1) / 2) - path.row(i / 2));
    }
    check_same(signature<4>(finer));
  }
  SECTION("exp undoes log") {
    check_same(to_signature(log_signature<4, Basis::lyndon_words>(path)));
  }
  SECTION("the shuffle identity") {
    Tensor<double, 3, 4> a;
    Tensor<double, 3, 4> b;
    Random(seed, 1).fill_normal(a.coeffs().head(13));
    Random(seed, 2).fill_normal(b.coeffs().head(13));
    CHECK(std::abs(dot(a, sig) * dot(b, sig) - dot(shuffle(a, b), sig)) < 1e-11);
  }
}

TEST_CASE("dimension 10 at depth 5 runs on a worker thread") {
  const auto batch = random_walks<double, 10>({300, 2}, 1);
  RowMatrix<double> sigs;
  Tensor<double, 10, 5> single;
  std::thread([&] {
    sigs = signatures<5>(batch, {.threads = 2});
    single = signature<5>(batch[1]);
  }).join();
  CHECK(level_error(sigs.data(), plain_signature(batch[0], 5), 10) < 1e-12);
  CHECK(level_error(single.data(), plain_signature(batch[1], 5), 10) < 1e-12);
}

}  // namespace sigrep::test
