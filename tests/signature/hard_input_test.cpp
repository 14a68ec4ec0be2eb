#include <limits>
#include <sigrep/signature.hpp>

#include "support/paths.hpp"

namespace sigrep::test {

TEST_CASE("a million steps keep every level accurate") {
  const Path<float, 3> narrow = random_walk<float, 3>(1'000'001, 1);
  const Path<double, 3> wide = narrow.cast<double>();
  const Vector<double> expected = plain_signature(wide, 4);
  CHECK(level_error(signature<4>(wide).data(), expected, 3) < 1e-12);
  CHECK(level_error(signature<4>(narrow).data(), expected, 3) < 1e-5);

  SignatureStream<double, 3, 4> wide_stream;
  SignatureStream<float, 3, 4> narrow_stream;
  for (Index point = 0; point < wide.rows(); ++point) {
    wide_stream.push(wide.row(point));
    narrow_stream.push(narrow.row(point));
  }
  CHECK(level_error(wide_stream.value().data(), expected, 3) < 1e-12);
  CHECK(level_error(narrow_stream.value().data(), expected, 3) < 1e-5);
}

TEST_CASE("prices near 40,000 keep their digits in float") {
  const Index points = GENERATE(10, 500);
  const Path<double, 3> prices = random_walk<double, 3>(points, 1).array() + 40'000;
  const Vector<double> expected = plain_signature(prices, 4);
  SignatureStream<float, 3, 4> stream;
  for (Index point = 0; point < points; ++point) stream.push(prices.row(point));
  const BatchView<double, 3> batch(prices.data(), 1, points);
  const SignatureIndex<float, 3, 4> index(prices);

  CHECK(level_error(signature<4, float>(prices).data(), expected, 3) < 1e-5);
  CHECK(level_error(signatures<4, float>(batch).data(), expected, 3) < 1e-5);
  CHECK(level_error(stream.value().data(), expected, 3) < 1e-5);
  CHECK(level_error(index.between(0, points - 1).data(), expected, 3) < 1e-5);
  CHECK(level_error(signature<4>(prices.cast<float>()).data(), expected, 3) > 1e-4);  // the control
}

TEST_CASE("a NaN, an infinity or an overflow is named by path, point and channel") {
  using Limits = std::numeric_limits<double>;
  const double bad = GENERATE(Limits::quiet_NaN(), -Limits::infinity(), 1e200);
  const Index points = GENERATE(4, 50, 5000);
  Path<double, 3> data = random_walk<double, 3>(3 * points, 1);
  const BatchView<double, 3> batch(data.data(), 3, points);
  data(points + 2, 1) = bad;
  data(2 * points, 0) = bad;
  const std::string place =
      std::string("point 2, channel 1: ") + (is_finite(bad) ? "after" : "expected");

  check_error([&] { signature<4>(batch[1]); }, "path, " + place);
  check_error([&] { signatures<4>(batch, {.threads = 2}); }, "path 1, " + place);
  check_error([&] { log_signatures<4, Basis::lyndon_words>(batch); }, "path 1, " + place);
  check_error([&] { prefix_signatures<4>(batch); }, "path 1, " + place);
  check_error([&] { dyadic_signatures<4>(batch, 2); }, "path 1, " + place);
  check_error([&] { sliding_signatures<4>(batch, 3); }, "path 1, " + place);
}

TEST_CASE("a bad point is found where no step or no level would show it") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  auto batch = random_walks<double, 3>({200}, 1);
  batch.push_back(Path<double, 3>{{0, 0, nan}});
  check_error([&] { signatures<4>(batch); }, "path 1, point 0, channel 2");
  check_error([&] { signature<4>(Eigen::Vector3d(0, nan, 1)); }, "point 1, channel 0");
  check_error([&] { return SignatureIndex<double, 3, 4>(batch[1]); }, "point 0, channel 2");
}

TEST_CASE("a stream keeps its state when a point is refused") {
  const Path<double, 3> path = random_walk<double, 3>(12, 1);
  const auto check = [&](auto stream) {
    auto undisturbed = stream;
    for (Index point = 0; point < path.rows(); ++point) {
      stream.push(path.row(point));
      undisturbed.push(path.row(point));
      const std::string next = concat("point ", point + 1);
      check_error([&] { stream.push({0, std::numeric_limits<double>::infinity(), 0}); },
                  next + ", channel 1");
      check_error([&] { stream.push({0, 0, 1e20}); }, next + ", channel 2");
      check_error([&] { stream.push(Vector<double>::Zero(2)); }, "expected 3 channels, got 2");
      CHECK(stream.value() == undisturbed.value());
    }
  };
  check(SignatureStream<float, 3, 4>());
  check(SlidingSignature<float, 3, 4>(4));
}

TEST_CASE("the backward pass refuses arguments that do not fit") {
  Path<double, 3> path = random_walk<double, 3>(GENERATE(8, 80), 1);  // off and on the lanes
  const auto sig = signature<4>(path);
  auto cotangent = sig;
  check_error([&] { signature_backward(path.topRows(6), sig, cotangent); },
              "not that of this path");
  const BatchView<double, 3> batch(path.data(), 2, 4);
  const auto sigs = signatures<4>(batch);
  check_error([&] { signatures_backward<4>(batch, sigs, sigs.rightCols(119)); },
              "cotangents: expected 2 rows of 121");
  cotangent[{1, 0}] = std::numeric_limits<double>::quiet_NaN();
  check_error([&] { signature_backward(path, sig, cotangent); },
              "cotangent of path, coefficient 7");
  path(5, 2) = std::numeric_limits<double>::quiet_NaN();
  check_error([&] { signature_backward(path, sig, sig); }, "path, point 5, channel 2");
}

TEST_CASE("one point, an empty batch and dimension 1 all work") {
  const Path<double, 3> point{{1, 2, 3}};
  const auto one = Tensor<double, 3, 4>::identity();
  CHECK(signature<4>(point) == one);
  CHECK(signature_backward(point, one, one) == Path<double, 3>{{0, 0, 0}});

  const BatchView<double, 3> empty(nullptr, 0, 10);
  const auto sigs = signatures<4>(empty);
  CHECK((sigs.rows() == 0 && sigs.cols() == 121));
  CHECK(signatures_backward<4>(empty, sigs, sigs).rows() == 0);
  CHECK(prefix_signatures<4>(empty).rows() == 0);
  CHECK(dyadic_signatures<4>(empty, 3).rows() == 0);

  const Eigen::Vector3d there_and_back(0, 1e6, 0.5);
  CHECK(log_signature<4, Basis::lyndon_brackets>(there_and_back).coeffs()[0] == 0.5);
  CHECK(std::abs(signature<4>(there_and_back)[{0, 0, 0, 0}] - 1.0 / 384) < 1e-18);
}

TEST_CASE("transposed and strided input gives the same signature") {
  const Path<double, 3> path = random_walk<double, 3>(100, 1);
  const auto expected = signature<4>(path);
  const Eigen::Matrix<double, 3, Eigen::Dynamic> columns = path.transpose();
  const Eigen::Matrix<double, Eigen::Dynamic, 3> column_major = path;
  RowMatrix<double> padded = RowMatrix<double>::Zero(100, 7);
  padded.middleCols<3>(2) = path;

  CHECK(signature<4>(columns.transpose()) == expected);
  CHECK(signature<4>(column_major) == expected);
  CHECK(signature<4>(padded.middleCols<3>(2)) == expected);
  CHECK(signature<4>(padded.col(3)) == signature<4>(path.col(1).eval()));
}

}  // namespace sigrep::test
