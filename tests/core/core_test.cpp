#include <algorithm>
#include <limits>
#include <numeric>
#include <sigrep/core.hpp>
#include <vector>

#include "support/test.hpp"

namespace sigrep::test {

TEMPLATE_TEST_CASE("all_finite finds a bad value at any position", "", float, double) {
  using Limits = std::numeric_limits<TestType>;
  std::vector<TestType> values(37, -Limits::max());
  CHECK(all_finite(values.data(), 37));
  for (const TestType bad : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    for (Index at = 0; at < 37; ++at) {
      values[at] = bad;
      CHECK(all_finite(values.data(), at));
      CHECK_FALSE(all_finite(values.data(), 37));
      values[at] = Limits::denorm_min();
    }
  }
}

TEST_CASE("normal draws have the Gaussian moments, and streams are uncorrelated") {
  Eigen::ArrayXd first(200'000);
  Eigen::ArrayXd second(first.size());
  Random(1, 0).fill_normal(first);
  Random(1, 1).fill_normal(second);
  CHECK(std::abs(first.mean()) < 0.01);
  CHECK(std::abs(first.square().mean() - 1) < 0.015);
  CHECK(std::abs(first.square().square().mean() - 3) < 0.1);
  CHECK(std::abs((first * second).mean()) < 0.01);
}

TEST_CASE("shuffle sends an element to every position equally often") {
  Random random(3);
  Eigen::Array4i counts = Eigen::Array4i::Zero();
  for (int round = 0; round < 8000; ++round) {
    std::vector<int> order{0, 1, 2, 3};
    random.shuffle(order);
    ++counts[order[0]];
  }
  CHECK((counts - 2000).abs().maxCoeff() < 160);
}

TEST_CASE("parallel_for runs each task once and reports the first error") {
  const int threads = GENERATE(1, 3);
  std::vector<int> runs(100);
  parallel_for(100, threads, [&](Index task, int) { ++runs[task]; });
  CHECK(std::ranges::count(runs, 1) == 100);

  const auto fail_late = [](Index task, int) { require(task < 40, "task ", task); };
  CHECK(error_of([&] { parallel_for(100, threads, fail_late); }) == "task 40");
  check_error([&] { parallel_for(1, -1, fail_late); }, "threads");
}

}  // namespace sigrep::test
