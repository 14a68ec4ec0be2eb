#include <sigrep/reservoir.hpp>

#include "support/gradients.hpp"

namespace sigrep::test {
namespace {

using Paths = std::vector<Path<double>>;

struct InverseRootUnit {
  double operator()(double z) const { return z / std::sqrt(1 + z * z); }
  double slope(double z) const { return std::pow(1 + z * z, -1.5); }
};

template <class Encoder>
void check_encoder(Encoder encoder) {
  encoder.set_scales(Eigen::Vector3d(0.5, 1, -0.7));
  const Paths paths = dynamic_walks(3, {5, 1, 30, 17, 2, 9, 10, 3, 4, 26, 6, 7, 8, 12});
  check_backward(
      paths, [&](const Paths& at) { return final_states(encoder, at); },
      [&](const auto& cotangents) {
        auto gradients = final_states_backward(encoder, paths, cotangents, {.threads = 1});
        CHECK(gradients == final_states_backward(encoder, paths, cotangents, {.threads = 3}));
        return gradients;
      });
  check_backward(
      paths, [&](const Paths& at) { return prefix_states(encoder, at); },
      [&](const auto& cotangents) { return prefix_states_backward(encoder, paths, cotangents); });
}

}  // namespace

TEST_CASE("the gradients of reservoirs and sketches match finite differences") {
  const EncoderShape shape{.dim = 3, .size = 20};
  const CdeSolver solver = GENERATE(CdeSolver{CdeMethod::euler}, CdeSolver{CdeMethod::heun, 3},
                                    CdeSolver{CdeMethod::rk4});
  check_encoder(RandomizedSignature<double>(shape, {.solver = solver}));
  check_encoder(ShiftReservoir<double>(shape, {.solver = solver}));
  check_encoder(ShiftReservoir<double, dynamic, dynamic, Sigmoid>(shape, {.solver = solver}));
  check_encoder(
      ShiftReservoir<double, dynamic, dynamic, RandomAnalytic>(shape, {.solver = solver}));
  check_encoder(ShiftReservoir<double, 3, 5, InverseRootUnit>({.solver = solver}));
  check_encoder(LinearReservoir<double>(shape, {.solver = solver}));
  check_encoder(SignatureSketch<double>({.dim = 3, .size = 44}, 1 + solver.substeps));
}

TEST_CASE("encoders of a run-time size are those of a fixed one") {
  const auto batch = random_walks<double, 3>({20, 7, 31, 9, 12, 15, 8, 25, 11, 6}, 1);
  const auto check = [&](auto run_time, const auto& compiled) {
    const RowMatrix<double> expected = final_states(compiled, batch);
    CHECK(relative_error(final_states(run_time, batch), expected) < 1e-13);
    std::vector<double> out(static_cast<std::size_t>(expected.size()));
    final_states_into(compiled, batch, out);
    CHECK(Vector<double>::Map(out.data(), expected.size()) == flat(expected));
    const std::function<void()> feed = [&] {
      for (Index point = 0; point < 20; ++point) run_time.push(batch[0].row(point));
    };
    CHECK(allocations_in(feed) == 0);
    CHECK(relative_error(run_time.features(), flat(expected.row(0))) < 1e-13);
  };
  const EncoderShape shape{.dim = 3, .size = 16};
  check(ShiftReservoir<double>(shape, {.seed = 4}), ShiftReservoir<double, 3, 16>({.seed = 4}));
  check(SignatureSketch<double>(shape, 3), SignatureSketch<double, 3, 3, 16>());
  check(ProjectedSignature<double>(shape, 2), ProjectedSignature<double, 3, 2, 16>());
  check(WordStream<double>(anisotropic_words({1, 1, 1}, 2)), SignatureStream<double, 3, 2>());
}

TEST_CASE("a readout takes a run-time encoder and a vector of paths") {
  const Paths paths = dynamic_walks(2, std::vector<Index>(40, 10));
  Vector<double> areas(40);
  for (Index i = 0; i < 40; ++i) areas[i] = plain_signature(paths.data()[i], 2)[4];
  const auto model = fit_readout(SignatureStream<double>({.dim = 2, .depth = 2}), paths, areas);
  CHECK(relative_error(model.predict(paths), areas) < 1e-3);
}

TEST_CASE("run-time encoders and their backward passes refuse what does not fit") {
  check_error([] { RandomizedSignature<double>({.dim = 10, .size = 1'000'000}); },
              "it would hold 1e+13 numbers");
  check_error([] { SignatureSketch<double>({.dim = 2, .size = 6}, 3); },
              "a multiple of the rank 4");
  const ShiftReservoir<double> reservoir({.dim = 3, .size = 8});
  check_error([&] { final_states(reservoir, dynamic_walks(2, {5})); }, "the encoder's 3 channels");
  check_error([&] { final_states_backward(reservoir, dynamic_walks(3, {5}), normal(5, 8, 1)); },
              "cotangents: expected 1 rows of 8");
}

}  // namespace sigrep::test
