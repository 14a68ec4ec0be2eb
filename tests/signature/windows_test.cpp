#include <sigrep/signature.hpp>

#include "support/paths.hpp"

namespace sigrep::test {
namespace {

template <class T, int Dim>
void check_interval(const T* actual, const Path<T, Dim>& path, Index first, Index last) {
  CAPTURE(first, last);
  const Vector<double> expected = plain_signature(path.middleRows(first, last - first + 1), 4);
  CHECK(level_error(actual, expected, Dim) < level_tolerance<T>);
}

}  // namespace

static_assert(PathEncoder<SignatureStream<float, 3, 4>>);
static_assert(PathEncoder<LogSignatureStream<double, 3, 4, Basis::lyndon_words>>);
static_assert(PathEncoder<SlidingSignature<double, 3, 4>>);

TEMPLATE_TEST_CASE_SIG("every kind of window agrees with the definition", "", ((int Dim), Dim), 1,
                       3) {
  const Path<double, Dim> path = random_walk<double, Dim>(700, 1);
  const Path<double, Dim> start = path.topRows(60);

  SECTION("prefixes") {
    const auto rows = prefix_signatures<4>(start);
    for (Index last = 0; last < 60; ++last) check_interval(&rows(last, 0), path, 0, last);
  }
  SECTION("dyadic windows") {
    const Index steps = GENERATE(0, 5, 699);
    const auto rows = dyadic_signatures<4>(path.topRows(steps + 1), 4);
    REQUIRE(rows.rows() == 15);
    for (Index count = 1; count <= 8; count *= 2) {
      for (Index j = 0; j < count; ++j) {
        check_interval(&rows(count - 1 + j, 0), path, j * steps / count, (j + 1) * steps / count);
      }
    }
  }
  SECTION("sliding by count") {
    const Index points = GENERATE(1, 2, 7, 1'000'000'000);
    const auto rows = sliding_signatures<4>(start, points);
    for (Index last = 0; last < 60; ++last) {
      check_interval(&rows(last, 0), path, std::max<Index>(last + 1 - points, 0), last);
    }
  }
  SECTION("sliding by time, with ties, bursts and gaps") {
    Random random(2);
    Vector<double> times = Vector<double>::Zero(700);
    for (Index i = 1; i < 700; ++i) {
      times[i] = times[i - 1] + static_cast<double>(random.below(random.below(30) == 0 ? 40 : 2));
    }
    const auto rows = sliding_signatures<4>(path, times, 25);
    for (Index first = 0, last = 0; last < 700; ++last) {
      while (times[first] < times[last] - 25) ++first;
      check_interval(&rows(last, 0), path, first, last);
    }
  }
  SECTION("the index") {
    const SignatureIndex<double, Dim, 4> index(path);
    for (const Index first : {0, 1, 63, 64, 130, 256, 699}) {
      for (const Index last : {0, 64, 65, 128, 255, 512, 640, 699}) {
        if (first <= last) check_interval(index.between(first, last).data(), path, first, last);
      }
    }
    check_error([&] { index.between(5, 700); },
                "between(5, 700): expected 0 <= first <= last < 700");
    check_error([&] { index.between(5, 4); }, "between(5, 4)");
  }
}

TEST_CASE("batched windows stack the results of single paths") {
  const auto batch = random_walks<double, 3>({90, 0, 1, 200, 35}, 1);
  const Vector<Index> offsets = point_offsets(batch);
  const auto prefixes = prefix_signatures<4>(batch, {.threads = 3});
  const auto sliding = sliding_signatures<4>(batch, 9, {.threads = 3});
  const auto dyadic = dyadic_signatures<4>(batch, 3, {.threads = 3});
  for (Index path = 0; path < batch.size(); ++path) {
    const Index points = batch[path].rows();
    CHECK((prefixes.middleRows(offsets[path], points) - prefix_signatures<4>(batch[path])).norm() <
          1e-12);
    CHECK(
        (sliding.middleRows(offsets[path], points) - sliding_signatures<4>(batch[path], 9)).norm() <
        1e-12);
    CHECK((dyadic.middleRows(7 * path, 7) - dyadic_signatures<4>(batch[path], 3)).norm() < 1e-12);
  }
}

TEST_CASE("windows in float keep their digits late in a long path") {
  const Path<float, 5> path = random_walk<float, 5>(5001, 1);
  const auto prefixes = prefix_signatures<4>(path);
  const auto sliding = sliding_signatures<4>(path, 50);
  for (const Index last : {1, 48, 49, 50, 63, 64, 1234, 4999, 5000}) {
    check_interval(&prefixes(last, 0), path, 0, last);
    check_interval(&sliding(last, 0), path, std::max<Index>(last - 49, 0), last);
  }
}

TEMPLATE_TEST_CASE("the last 10 steps of 100,000 keep their digits", "", float, double) {
  const Path<TestType, 3> path = random_walk<TestType, 3>(100'001, 1);
  const SignatureIndex<TestType, 3, 4> index(path);
  check_interval(index.between(99'990, 100'000).data(), path, 99'990, 100'000);
  check_interval(index.between(3, 99'999).data(), path, 3, 99'999);
  SlidingSignature<TestType, 3, 4> window(11);
  for (Index point = 0; point < path.rows(); ++point) window.push(path.row(point));
  check_interval(window.value().data(), path, 99'990, 100'000);
}

TEST_CASE("a timed window keeps the point on its edge, however the times round") {
  const double origin = GENERATE(0.0, -50.0, 1.7e9);
  TimedSlidingSignature<double, 1, 1> window(0.3), shorter(0.29999);
  for (int i = 0; i < 1000; ++i) {
    const double time = (10 * origin + i) / 10;
    window.push(time, Point<double, 1>(i));
    shorter.push(time, Point<double, 1>(i));
    REQUIRE(window.points() == std::min(i + 1, 4));
    REQUIRE(shorter.points() == std::min(i + 1, 3));
  }
}

TEST_CASE("pushing and reading do not allocate, nor do they on a copy") {
  const Path<double, 5> path = random_walk<double, 5>(40, 1);
  const auto check = [&](auto encoder) {
    double sum = 0;
    const std::function<void()> run = [&] {
      encoder.reset();
      for (Index point = 0; point < path.rows(); ++point) {
        encoder.push(path.row(point));
        sum += encoder.features()[0];
      }
    };
    CHECK(allocations_in(run) == 0);
    CHECK(sum != 0);
  };
  const SlidingSignature<double, 5, 4> window(6);
  check(window);
  check(SignatureStream<float, 5, 4>());
  check(LogSignatureStream<double, 5, 4, Basis::lyndon_brackets>());
}

}  // namespace sigrep::test
