#include <numbers>
#include <sigrep/signature.hpp>

#include "support/gradients.hpp"

namespace sigrep::test {
namespace {

using Paths = std::vector<Path<double>>;

void check_window(const double* actual, const Path<double>& path, Index first, Index last,
                  int depth) {
  CAPTURE(first, last);
  const Vector<double> expected = plain_signature(path.middleRows(first, last - first + 1), depth);
  CHECK(level_error(actual, expected, static_cast<int>(path.cols())) < 1e-11);
}

}  // namespace

static_assert(PathEncoder<SignatureStream<double>> && PathEncoder<SlidingSignature<double>>);
static_assert(PathBatch<std::vector<Path<float, 2>>> && PathBatch<std::vector<PathView<double>>>);
static_assert(!PathBatch<std::vector<Eigen::MatrixXd>> && !PathBatch<std::vector<double>>);

TEST_CASE("run-time shapes agree with the definition and with finite differences") {
  const TensorShape shape = GENERATE(TensorShape{1, 5}, TensorShape{6, 1}, TensorShape{2, 2},
                                     TensorShape{3, 3}, TensorShape{2, 9}, TensorShape{3, 6},
                                     TensorShape{5, 4}, TensorShape{9, 3}, TensorShape{21, 2});
  const int depth = shape.depth;
  CAPTURE(shape.dim, depth);
  const Paths paths = GENERATE_COPY(dynamic_walks(shape.dim, {9}),
                                    dynamic_walks(shape.dim, {40, 0, 2, 131, 1, 700, 65}));
  const RowMatrix<double> sigs = signatures(paths, depth, {.threads = 1});
  CHECK(flat(signatures(paths, depth, {.threads = 3})) == flat(sigs));
  const RowMatrix<double> logs = log_signatures(paths, depth, Basis::lyndon_brackets);
  for (Index i = 0; i < sigs.rows(); ++i) {
    const Vector<double> expected = plain_signature(paths.data()[i], depth);
    CHECK(level_error(&sigs(i, 0), expected, shape.dim) < 1e-12);
    const LogSignature<double, dynamic, dynamic, Basis::lyndon_brackets> found(shape, logs.row(i));
    CHECK(relative_error(to_signature(found).coeffs(), expected) < 1e-11);
  }
  check_backward(
      paths, [&](const Paths& at) { return signatures(at, depth); },
      [&](const auto& cotangents) { return signatures_backward(paths, depth, sigs, cotangents); });
  check_backward(
      paths, [&](const Paths& at) { return log_signatures(at, depth, Basis::lyndon_brackets); },
      [&](const auto& cotangents) {
        return log_signatures_backward(paths, depth, Basis::lyndon_brackets, cotangents);
      });
}

TEST_CASE("the algebra at run time is that of signatures") {
  const Path<double> path = dynamic_walks(3, {30})[0];
  const TensorShape shape{.dim = 3, .depth = 4};
  const Tensor<double> sig = signature(path, 4);
  const Tensor<double> head = signature(path.topRows(11), 4);
  const Tensor<double> tail = signature(Eigen::MatrixXd(path.bottomRows(20)), 4);
  CHECK(relative_error((head * tail).coeffs(), plain_signature(path, 4)) < 1e-14);
  CHECK(relative_error((inverse(head) * sig).coeffs(), tail.coeffs()) < 1e-13);
  CHECK(relative_error(exp(log(sig)).coeffs(), sig.coeffs()) < 1e-13);
  CHECK(std::abs(sig[{0, 1}] - sig[{1, 0}] -
                 2 * log_signature<Basis::lyndon_words>(path, 4)[{0, 1}]) < 1e-14);
  Tensor<double> letter(shape);
  letter[{2}] = 1;
  CHECK(std::abs(dot(shuffle(letter, letter), sig) - sig[{2}] * sig[{2}]) < 1e-14);

  const RowMatrix<double> row = sig.coeffs().transpose();
  const Tensor<double, 3, 4> same(sig.coeffs());
  CHECK(relative_error(flat(products(row, row, shape)), (same * same).coeffs()) < 1e-14);
  CHECK(relative_error(flat(logs_backward(row, row, shape)), log_backward(same, same).coeffs()) <
        1e-13);
  CHECK(relative_error(flat(signature_backward(path, sig, sig)),
                       flat(signature_backward(Path<double, 3>(path), same, same))) < 1e-13);
  check_error([&] { return sig * signature(path, 3); }, "shapes differ");
  check_error([&] { signature_backward(path.leftCols(2), sig, sig); }, "the 3 channels");
}

TEST_CASE("each tiny run-time shape reaches the code of its own fixed one") {
  const TensorShape shape{GENERATE(2, 3, 4), GENERATE(2, 3, 4)};
  const int depth = shape.depth;
  CAPTURE(shape.dim, depth);
  const Path<double> path = dynamic_walks(shape.dim, {9})[0];
  const Tensor<double> sig = signature(path, depth);
  check_window(sig.data(), path, 0, 8, depth);
  check_window((signature(path.topRows(4), depth) * signature(path.bottomRows(6), depth)).data(),
               path, 0, 8, depth);
  check_window(exp(log(sig)).data(), path, 0, 8, depth);
  check_window(to_signature(log_signature<Basis::lyndon_brackets>(path, depth)).data(), path, 0, 8,
               depth);
  SignatureStream<double> stream(shape);
  for (const auto& point : path.rowwise()) stream.push(point);
  check_window(stream.value().data(), path, 0, 8, depth);

  // The product is linear in each factor, and the gradient of log undoes that of exp.
  const auto [left, right] = product_backward(sig, sig, sig);
  CHECK(std::abs(dot(left, sig) / dot(sig * sig, sig) - 1) < 1e-13);
  CHECK(std::abs(dot(right, sig) / dot(sig * sig, sig) - 1) < 1e-13);
  CHECK(relative_error(log_backward(sig, exp_backward(log(sig), sig)).coeffs(), sig.coeffs()) <
        1e-12);
}

TEST_CASE("a run-time shape that is too large is refused before anything is allocated") {
  const BatchView<double> batch(nullptr, 1'000'000'000, 0, 100);
  check_error([&] { signatures(batch, 10); }, "dimension 100 at depth 10 needs 1.0101e+20");
  check_error([&] { log_signatures(batch, 5, Basis::lyndon_words); }, "needs 1.0101e+10");
  check_error([&] { prefix_signatures(batch, 5); }, "needs 1.0101e+10");
  check_error([] { SignatureStream<double>({.dim = 2, .depth = 27}); }, "needs 2.68435e+08");
  check_error([] { Tensor<double>({.dim = 0, .depth = 2}); }, "dimension: expected at least 1");
  check_error([&] { signatures(batch, 0); }, "depth: expected 1 ... 200, got 0");
  check_error([] { signatures(Paths{Path<double>(0, 2), Path<double>(0, 3)}, 2); },
              "path 1: expected 2 channels, got 3");
}

TEST_CASE("batch calls write into the caller's memory") {
  const Paths paths = dynamic_walks(2, {50, 20});
  std::vector<double> out(2 * 15 + 1, -7);
  signatures_into(paths, 3, std::span(out).first(30));
  CHECK(level_error(&out[15], plain_signature(paths[1], 3), 2) < 1e-13);
  CHECK(out.back() == -7);
  check_error([&] { signatures_into(paths, 3, out); }, "out: expected room for 2 rows of 15");
}

TEST_CASE("streams and the index take a run-time shape") {
  const Path<double> path = dynamic_walks(3, {300})[0];
  const TensorShape shape{.dim = 3, .depth = 3};
  SignatureStream<double> stream(shape);
  SlidingSignature<double> window(7, shape);
  LogSignatureStream<double, dynamic, dynamic, Basis::lyndon_words> logs(shape);
  const std::function<void()> feed = [&] {
    for (Index point = 0; point < path.rows(); ++point) {
      stream.push(path.row(point));
      window.push(path.row(point));
      logs.push(path.row(point));
    }
    logs.features();
  };
  CHECK(allocations_in(feed) == 0);
  check_window(stream.value().data(), path, 0, 299, 3);
  check_window(window.value().data(), path, 293, 299, 3);
  check_window(to_signature(logs.value()).data(), path, 0, 299, 3);
  check_window(SignatureIndex<double>(path, 3).between(5, 280).data(), path, 5, 280, 3);
  const RowMatrix<double> timed =
      sliding_signatures(path, Index{3}, Vector<double>::LinSpaced(300, 0, 299), 6.5);
  check_window(&timed(299, 0), path, 293, 299, 3);
  CHECK(stream.features().size() == 39);
  check_error([&] { stream.push(Eigen::Vector2d(0, 1)); }, "expected 3 channels, got 2");
}

TEST_CASE("windows on the lanes agree with the definition and with finite differences") {
  const int dim = GENERATE(1, 3);
  const Index points = GENERATE(1, 2, 9, 150, 100'000);
  CAPTURE(dim, points);
  // The backward pass takes the first batch path by path, and the second on the lanes.
  const Paths paths = GENERATE_COPY(dynamic_walks(dim, {20, 0, 1, 420, 2, 9, 10}),
                                    dynamic_walks(dim, {20, 0, 1, 30, 2, 9, 10, 29, 25, 30, 19}));
  const RowMatrix<double> rows = sliding_signatures(paths, 3, points, {.threads = 1});
  CHECK(flat(sliding_signatures(paths, 3, points, {.threads = 3})) == flat(rows));
  Index row = 0;
  for (const Path<double>& path : paths) {
    for (Index last = 0; last < path.rows(); ++last) {
      check_window(&rows(row++, 0), path, std::max<Index>(last + 1 - points, 0), last, 3);
    }
  }
  check_backward(
      paths, [&](const Paths& at) { return sliding_signatures(at, 3, points); },
      [&](const auto& cotangents) {
        return points > 420 ? prefix_signatures_backward(paths, 3, cotangents)
                            : sliding_signatures_backward(paths, 3, points, cotangents);
      });
}

TEST_CASE("a backward pass takes rows without level 0 on each of its routes") {
  const TensorShape shape = GENERATE(TensorShape{1, 4}, TensorShape{3, 1}, TensorShape{3, 4});
  const int depth = shape.depth;
  const Paths paths =
      GENERATE_COPY(dynamic_walks(shape.dim, {5}), dynamic_walks(shape.dim, {2000, 7}),
                    dynamic_walks(shape.dim, {9, 9, 8, 9, 7}));
  const auto bare = [](const RowMatrix<double>& rows) -> RowMatrix<double> {
    return rows.rightCols(rows.cols() - 1);
  };
  const RowMatrix<double> sigs = signatures(paths, depth);
  const RowMatrix<double> weights = normal(sigs.rows(), sigs.cols(), 1);
  const RowMatrix<double> gradients = signatures_backward(paths, depth, sigs, weights);
  CHECK(signatures_backward(paths, depth, bare(sigs), bare(weights)) == gradients);
  CHECK(signatures_backward(paths, depth, sigs, bare(weights)) == gradients);
  const auto wholes = dyadic_windows(paths, 1);
  CHECK(interval_signatures_backward(paths, depth, wholes, bare(weights)) ==
        interval_signatures_backward(paths, depth, wholes, weights));
  const RowMatrix<double> per_point = normal(gradients.rows(), sigs.cols(), 2);
  CHECK(sliding_signatures_backward(paths, depth, 4, bare(per_point)) ==
        sliding_signatures_backward(paths, depth, 4, per_point));
}

TEST_CASE("intervals agree with the definition and with finite differences") {
  const Paths paths = dynamic_walks(3, {2500, 3, 300});
  const auto intervals =
      GENERATE_COPY(std::vector<Interval>{{2, 7, 7}, {0, 100, 2400}, {1, 0, 2}, {2, 64, 128}},
                    strided_windows(paths, 290, 30), dyadic_windows(paths, 3));
  const RowMatrix<double> rows = interval_signatures(paths, 3, intervals, {.threads = 1});
  CHECK(flat(interval_signatures(paths, 3, intervals, {.threads = 3})) == flat(rows));
  for (Index i = 0; i < rows.rows(); ++i) {
    const auto [path, first, last] = intervals.data()[i];
    check_window(&rows(i, 0), paths.data()[path], first, last, 3);
  }
  check_backward(
      paths, [&](const Paths& at) { return interval_signatures(at, 3, intervals); },
      [&](const auto& weights) {
        return interval_signatures_backward(paths, 3, intervals, weights);
      });
}

TEST_CASE("lists of windows are those that their names promise") {
  const Paths paths = dynamic_walks(2, {11, 3, 4});
  const auto windows = strided_windows(paths, 4, 3);
  REQUIRE(windows.size() == 4);
  CHECK((windows[2].first == 6 && windows[2].last == 9 && windows[3].path == 2));
  CHECK(relative_error(dyadic_signatures(paths, 3, 3),
                       interval_signatures(paths, 3, dyadic_windows(paths, 3))) < 1e-14);
  check_error([&] { strided_windows(paths, 4, 0); }, "a stride of at least 1");
  const std::vector<Interval> outside{{0, 0, 1}, {1, 1, 3}};
  check_error([&] { interval_signatures(paths, 3, outside); },
              "interval 1: expected 0 <= first <= last < 3, got 1 and 3");
}

TEST_CASE("inversion recovers a line, and nears a half circle") {
  const Path<double> line{{0, 0, 0}, {3, -1, 2}};
  const Path<double> found = invert_signature(signature(line, 5));
  for (Index p = 0; p <= 5; ++p) {
    CHECK((found.row(p) - line.row(1) * static_cast<double>(p) / 5).norm() < 1e-14);
  }
  const auto half_circle = [](Index steps) {
    const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(steps + 1, 0, std::numbers::pi);
    Path<double> path(steps + 1, 2);
    path << angles.cos() - 1, angles.sin();
    return path;
  };
  const auto error = [&](int depth) {
    const Path<double> path = invert_signature(signature(half_circle(1000), depth));
    return (path - half_circle(depth)).rowwise().norm().maxCoeff();
  };
  CAPTURE(error(4), error(8), error(12));
  CHECK((error(4) < 0.17 && error(8) < 0.1 && error(12) < 0.07));
  const Path<double> loop{{0.1, 0}, {1, 0.3}, {0.7, 1}, {0.1, 0}};
  check_error([&] { invert_signature(signature(loop, 2)); }, "level 1 vanishes");
}

TEST_CASE("chosen words agree with the definition and with finite differences") {
  Random random(3);
  std::vector<Word> scattered{{}, {2, 1}, {2, 1}};
  for (int i = 0; i < 150; ++i)
    scattered.push_back(word_at(static_cast<Index>(random.below(19'000)), 5));
  const WordSet words =
      GENERATE_COPY(WordSet(5, scattered), WordSet(5, {{3}}),
                    anisotropic_words({2, 1, 1, 1, 2.5}, 6), anisotropic_words({1, 1, 1, 1, 1}, 3));
  const Paths paths = dynamic_walks(5, {40, 0, 1, 400, 2});
  const RowMatrix<double> rows = word_signatures(paths, words, {.threads = 1});
  CHECK(flat(word_signatures(paths, words, {.threads = 3})) == flat(rows));
  WordStream<double> stream(words);
  for (Index path = 0; path < rows.rows(); ++path) {
    const Path<double>& points = paths.data()[path];
    const Vector<double> full = plain_signature(points, 6);
    const std::function<void()> feed = [&] {
      stream.reset();
      for (Index point = 0; point < points.rows(); ++point) stream.push(points.row(point));
    };
    CHECK(allocations_in(feed) == 0);
    Vector<double> expected(words.size());
    for (Index i = 0; i < words.size(); ++i)
      expected[i] = full[word_index(words.words().data()[i], 5)];
    CHECK((flat(rows.row(path)) - expected).norm() <= 1e-12 * expected.norm());
    CHECK((stream.features() - expected).norm() <= 1e-12 * expected.norm());
  }
  check_backward(
      paths, [&](const Paths& at) { return word_signatures(at, words); },
      [&](const auto& cotangents) { return word_signatures_backward(paths, words, cotangents); });
}

TEST_CASE("sets of words are counted, checked, and may be deeper than any tensor") {
  CHECK(anisotropic_words({2, 1, 1, 1}, 6).size() == 1704);
  CHECK(anisotropic_words({0.1, 0.2}, 0.3).names() ==
        std::vector<std::string>{"(0)", "(1)", "(0,0)", "(0,1)", "(1,0)", "(0,0,0)"});
  Path<double> line = Path<double>::Zero(11, 50);
  line.col(7).setLinSpaced(0, 2);
  const double found = word_signature(line, WordSet(50, {Word(20, 7)}))[0];
  CHECK(std::abs(found * std::tgamma(21) / std::pow(2, 20) - 1) < 1e-13);

  check_error([] { WordSet(2, {{0}, {1, 2}}); }, "word 1: letter 2 is outside 0 ... 1");
  check_error([] { anisotropic_words({1, 1, 1}, 100); }, "lower the bound");
  check_error([] { anisotropic_words({1, 0}, 3); }, "weights: expected positive numbers");
  check_error([&] { word_signature(line, WordSet(2, {{0}})); }, "the 2 channels of the words");
  check_error([&] { word_signature(1e200 * line, WordSet(50, {{7, 7}})); }, "overflows");
  line(4, 9) = std::numeric_limits<double>::quiet_NaN();
  check_error([&] { word_signature(line, WordSet(50, {{7}})); }, "path, point 4, channel 9");
}

TEST_CASE("in float, chosen words keep the digits of small coefficients") {
  Path<float> path(100, 4);
  for (Index i = 0; i < 4; ++i) {
    path.col(i) = Eigen::ArrayXf::LinSpaced(100, 0, 1).pow(static_cast<float>(std::pow(3, i)));
  }
  const Vector<float> found = word_signature(path, anisotropic_words({1, 1, 1, 1}, 5));
  const Vector<double> expected = plain_signature(path, 5).tail(found.size());
  CHECK((found.cast<double>().array() / expected.array() - 1).abs().maxCoeff() < 2e-6);
}

TEST_CASE("gradients pass through transforms and their compositions") {
  const Paths paths = dynamic_walks(2, {6, 1, 0, 12});
  const auto check = [&](const auto& transform) {
    const auto forward = [&](const Paths& at) { return signatures(transformed(at, transform), 3); };
    check_backward(paths, forward, [&](const auto& cotangents) {
      const auto inner = transformed(paths, transform);
      return transformed_backward(paths, transform,
                                  signatures_backward(inner, 3, forward(paths), cotangents));
    });
  };
  check(Scale(Eigen::Vector2d(2, -3)) | LeadLag{} | AddTime{} | AddBasepoint{});
  check(InvisibilityReset{} | Scale(0.5));
  check_error([] { LeadLag{}.backward(Path<double>(4, 2)); }, "lead_lag: no path gives");

  const Vector<double> times = Vector<double>::LinSpaced(6, 0, 1);
  const Eigen::ArrayXX<bool> observed = normal(6, 2, 4).array() > 0;
  check_backward(
      {paths[0]}, [&](const Paths& at) { return interpolate_observations(times, at[0], observed); },
      [&](const auto& weights) { return interpolate_observations_backward(weights, observed); });
}

}  // namespace sigrep::test
