#include <limits>
#include <sigrep/data/transforms.hpp>

#include "support/paths.hpp"

namespace sigrep::test {

TEST_CASE("each transform gives the stated points") {
  const Path<double, 2> path{{1, 2}, {3, 5}, {4, 4}};
  CHECK(add_time(path) == Path<double, 3>{{0, 1, 2}, {0.5, 3, 5}, {1, 4, 4}});
  CHECK(add_basepoint(path) == Path<double, 2>{{0, 0}, {1, 2}, {3, 5}, {4, 4}});
  CHECK(lead_lag(path.col(0)) == Path<double, 2>{{1, 1}, {3, 1}, {3, 3}, {4, 3}, {4, 4}});
  CHECK(invisibility_reset(path.col(1)) == Path<double, 2>{{1, 2}, {1, 5}, {1, 4}, {0, 4}, {0, 0}});
  CHECK(scale(path, Eigen::Vector2d(2, -1)) == Path<double, 2>{{2, -2}, {6, -5}, {8, -4}});
  CHECK(scale(path, 0.5) == Path<double, 2>(path / 2));
}

TEST_CASE("transforms compose over a batch, down to paths of one point or none") {
  const auto batch = random_walks<double, 2>({4, 1, 0}, 1);
  const auto result =
      transformed(batch, [](const auto& path) { return add_basepoint(add_time(lead_lag(path))); });
  STATIC_REQUIRE(decltype(result)::dim == 5);
  CHECK(point_offsets(result) == Vector<Index>{{0, 8, 10, 11}});
  CHECK(result[0](7, 4) == batch[0](3, 1));
  CHECK(result[1](1, 0) == 0);
}

TEST_CASE("the area of the lead-lag path is half the quadratic variation") {
  const Path<double, 1> path = random_walk<double, 1>(50, 1);
  const Vector<double> signature = plain_signature(lead_lag(path), 2);
  const double variation = (path.tail(49) - path.head(49)).squaredNorm();
  CHECK(std::abs((signature[4] - signature[5]) / 2 - variation / 2) < 1e-14);
}

TEST_CASE("epoch times keep their differences in a float path") {
  const Path<float, 1> path = Path<float, 1>::Zero(2);
  CHECK(add_time(path, Eigen::Vector2d(1.7e9, 1.7e9 + 0.25))(1, 0) == 0.25F);
  check_error([&] { add_time(path, Eigen::Vector2d(2, 1)); }, "times, point 1: goes back");
  check_error([&] { add_time(path, Eigen::Vector3d(1, 2, 3)); }, "expected 2, got 3");
}

TEST_CASE("masked observations are carried forward") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const Eigen::Vector3d times(0, 0.2, 0.5);
  const Path<double, 2> values{{1, nan}, {nan, 3}, {2, 9}};
  Eigen::Array<bool, 3, 2> observed{{true, false}, {false, true}, {true, false}};
  CHECK(interpolate_observations(times, values, observed) ==
        Path<double, 3>{{0, 1, 0}, {0.2, 1, 3}, {0.5, 2, 3}});
  observed(1, 0) = true;
  check_error([&] { interpolate_observations(times, values, observed); }, "point 1, channel 0");
}

}  // namespace sigrep::test
