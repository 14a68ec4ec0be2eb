#include <sigrep/reservoir/flow_backward.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>
#include <sigrep/reservoir/scales.hpp>
#include <sigrep/reservoir/sketch.hpp>

#include "paths/encoder.hpp"

namespace sigrep::python {
namespace {

template <DifferentiableFlow E>
class ReservoirOf : public EncoderOf<E, Reservoir> {
  using T = typename E::Scalar;

 public:
  using EncoderOf<E, Reservoir>::EncoderOf;

  Encoder* copy() const override { return new ReservoirOf(*this); }

  nb::object states(nb::handle x, bool all, int threads) const override {
    const PathsArgument paths(x);
    const E encoder = this->encoder_;  // another thread may change it once the GIL is released
    const Layout layout = all ? paths.per_point() : paths.per_path();
    return layout.written<T>(encoder.features().size(), [&](std::span<T> out) {
      paths.visit([&](auto batch) { detail::encode_into(encoder, batch, out, threads, all); });
    });
  }

  nb::object gradient(nb::handle x, nb::handle cotangent, bool all, int threads) const override {
    const PathsArgument paths(x);
    const E encoder = this->encoder_;
    const Layout layout = all ? paths.per_point() : paths.per_path();
    const Rows<T> rows = layout.read<T>(cotangent, "cotangent", encoder.features().size());
    return paths.per_point().adopted(without_gil([&] {
      return paths.visit([&](auto batch) {
        return detail::differentiate_flow(encoder, batch, rows.matrix, threads, all);
      });
    }));
  }

  nb::object scales() const override {
    return vector_array(this->encoder_.scales().data(), this->encoder_.channels());
  }
  void set_scales(const Vector<double>& scales) override { this->encoder_.set_scales(scales); }
};

/// nanobind takes ownership of the pointer.
template <DifferentiableFlow E, class... Arguments>
Reservoir* make(const Arguments&... arguments) {
  return new ReservoirOf<E>(E(arguments...));
}

enum class Activation { tanh, sigmoid, identity };

template <Real T, Coupling Kind>
Reservoir* drawn(Activation activation, EncoderShape shape, const ReservoirOptions& options) {
  if (activation == Activation::tanh)
    return make<RandomizedSignature<T, dynamic, dynamic, Tanh, Kind>>(shape, options);
  if (activation == Activation::sigmoid)
    return make<RandomizedSignature<T, dynamic, dynamic, Sigmoid, Kind>>(shape, options);
  return make<RandomizedSignature<T, dynamic, dynamic, Identity, Kind>>(shape, options);
}

template <Coupling Kind>
Reservoir* reservoir(Index channels, Index size, std::string_view activation, std::uint64_t seed,
                     double weight_scale, double bias_scale, double start_scale,
                     std::string_view method, int substeps, double limit, bool is_float) {
  const CdeSolver solver{chosen<CdeMethod>("method", method, {"euler", "heun", "rk4"}), substeps};
  return (is_float
              ? drawn<float, Kind>
              : drawn<double, Kind>)(chosen<Activation>("activation", activation,
                                                        {"tanh", "sigmoid", "identity"}),
                                     {channels, size},
                                     {seed, weight_scale, bias_scale, start_scale, solver, limit});
}

Reservoir* sketch(Index channels, Index size, int depth, std::uint64_t seed, bool is_float) {
  const EncoderShape shape{channels, size};
  return is_float ? make<SignatureSketch<float>>(shape, depth, ProjectionOptions{seed})
                  : make<SignatureSketch<double>>(shape, depth, ProjectionOptions{seed});
}

nb::object fitted_scales(nb::handle x) {
  const PathsArgument paths(x);
  const Vector<double> scales =
      without_gil([&] { return paths.visit([](auto batch) { return fit_scales(batch); }); });
  return vector_array(scales.data(), scales.size());
}

}  // namespace

void bind_reservoirs(nb::module_& module) {
  module.def("dense_reservoir", reservoir<Coupling::dense>);
  module.def("shift_reservoir", reservoir<Coupling::shift>);
  module.def("sketch", sketch);
  module.def("fit_scales", fitted_scales);
}

}  // namespace sigrep::python
