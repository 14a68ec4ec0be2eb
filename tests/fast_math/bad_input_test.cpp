#include <bit>
#include <sigrep/data.hpp>
#include <sigrep/reservoir.hpp>
#include <sigrep/signature.hpp>

#include "support/paths.hpp"

// This program is built with -O2 -ffast-math, under which the compiler assumes that no NaN exists.

namespace sigrep::test {

TEST_CASE("bad input is still refused under -ffast-math") {
  const volatile std::uint64_t bits =
      GENERATE(std::uint64_t{0x7ff8} << 48, std::uint64_t{0x7ff0} << 48);
  const auto bad = std::bit_cast<double>(std::uint64_t{bits});
  const Index points = GENERATE(5, 300);
  Path<double, 2> path = random_walk<double, 2>(points, 1);
  const auto sig = signature<3>(path);
  CHECK(level_error(sig.data(), plain_signature(path, 3), 2) < 1e-12);
  const BatchView<double, 2> batch(path.data(), 1, points);
  RandomizedSignature<double, 2, 8> reservoir;

  path(3, 1) = 1e200;
  check_error([&] { signature<3>(path); }, "overflows");
  path(3, 1) = bad;
  check_error([&] { signature<3>(path); }, "point 3, channel 1");
  check_error([&] { signature_backward(path, sig, sig); }, "point 3, channel 1");
  check_error([&] { SignatureStream<float, 2, 3>().push(path.row(3)); }, "channel 1");
  check_error([&] { reservoir.push(path.row(3)); }, "channel 1");
  check_error([&] { final_states(reservoir, batch); }, "point 3, channel 1");
  check_error([&] { RidgeAccumulator<double>(2, 1).add(path, path.col(0)); }, "row 3, column 1");
  check_error([&] { Series(2).push_back(0, path.row(3)); }, "channel 1");
  check_error([&] { Series(2).push_back(bad, path.row(0)); }, "time");
}

}  // namespace sigrep::test
