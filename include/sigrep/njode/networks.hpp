#pragma once

#include <sigrep/learn/mlp.hpp>
#include <sigrep/njode/flow.hpp>
#include <sigrep/njode/history.hpp>

namespace sigrep::detail {

/// One call of f or rho. Its context is the inputs that are constant between two observations.
template <Real T>
struct Call {
  bool jump = false;
  Mix<T> state{};
  Clock<T> clock{};
  Index context = 0;
};

/// f or rho. The first layer's product with the context is made once per observation.
struct ContextNetwork {
  Dense context;
  Mlp mlp;

  ContextNetwork(const NjodeShape& shape, Index context_size, Index state, Index clock, Index& size)
      : context(context_size, shape.hidden, true, size),
        mlp({state, clock, shape.hidden, shape.layers, shape.latent, shape.activation, true},
            size) {}

  Index parameter_count() const { return context.parameter_count() + mlp.parameter_count(); }

  /// Puts a call's inputs on a row of the tape; `shift` is its context after the first layer.
  template <Real T>
  void load(const T* state, const Clock<T>& clock, const T* shift, MlpTape<T>& tape,
            Index row) const {
    const MlpShape& shape = mlp.shape();
    copy_row(tape.values[0][row], state, shape.state);
    std::copy_n(clock.begin(), shape.extras, tape.values[0][row] + shape.state);
    copy_row(tape.values[1][row], shift, shape.hidden);
  }
};

/// A PD-NJ-ODE without its encoder, with its sizes as run-time values.
template <Real T>
class Networks {
  Index size_ = 0;  // of the parameter vector; the layers below add to it

 public:
  NjodeShape shape;
  NjodeOptions options;
  Index context_size;
  ContextNetwork drift;
  ContextNetwork jump;
  Mlp readout;
  PaddedRows<T> weights;  // one row
  Calibration calibration;
  Vector<T> context_mean;
  Vector<T> context_gain;

  Networks(const NjodeShape& sizes, Index features, const NjodeOptions& settings)
      : shape(sizes),
        options(settings),
        context_size(History::input_count(shape.dim, shape.inputs) + features),
        drift(shape, context_size, shape.latent, shape.inputs == NjodeInputs::equation ? 1 : 4,
              size_),
        jump(shape, context_size, shape.recurrent ? shape.latent : 0, 0, size_),
        readout({shape.latent, 0, shape.hidden, shape.readout_layers,
                 shape.dim * outputs_per_channel(), shape.activation},
                size_),
        weights(size_, 1),
        calibration(shape.dim),
        context_mean(Vector<T>::Zero(context_size)),
        context_gain(context_mean) {
    require(is_finite(options.dropout) && options.dropout >= 0 && options.dropout < 1,
            "dropout: expected a number in [0, 1), got ", options.dropout);
    require(is_finite(options.step) && options.step >= 0,
            "step: expected a positive time, or 0 to fit it, got ", options.step);
    require(is_finite(options.step_growth) && options.step_growth >= 1,
            "step_growth: expected 1 or more, got ", options.step_growth);
    Random random(options.seed, 0x1a7e5);
    for (const ContextNetwork* network : {&drift, &jump}) {
      network->context.draw(weights[0], 1 / std::sqrt(static_cast<double>(context_size)), random);
      network->mlp.draw(weights[0], 1, random);
    }
    readout.draw(weights[0], 0, random);  // so the first forecast is the last observation
  }

  /// The gates, then the two outputs of the standard deviation.
  Index outputs_per_channel() const { return gate_count(shape.inputs) + (shape.variance ? 2 : 0); }

  const ContextNetwork& network(bool is_jump) const { return is_jump ? jump : drift; }

  /// Weight decay.
  void shrink(T factor) {
    for (const ContextNetwork* network : {&drift, &jump}) {
      network->context.shrink(weights[0], factor);
      network->mlp.shrink(weights[0], factor);
    }
    readout.shrink(weights[0], factor);
  }

  /// Standardises a row that History wrote, and bends it softly into (-4, 4).
  void standardise(T* context) const {
    auto x = Eigen::ArrayX<T>::Map(context, context_size);
    x = ((x - context_mean.array()) * context_gain.array()).max(T(-1e3)).min(T(1e3));
    x /= (1 + x.square() * T(1.0 / 16)).sqrt();
  }

  /// Fills in a probe's mean and deviation from a row of g's outputs.
  void decode(const T* outputs, Probe<T>& probe) const {
    const Index gates = gate_count(shape.inputs);
    outputs += probe.channel * outputs_per_channel();
    probe.mean = 0;
    for (Index gate = 0; gate < gates; ++gate)
      probe.mean += outputs[gate] * probe.basis.data()[gate];
    if (!shape.variance || probe.age == 0) return;
    const T exponent =
        probe.log_activity + outputs[gates] + (T(0.5) + outputs[gates + 1]) * probe.log_age;
    probe.deviation = least_deviation + std::exp(std::min(exponent, T(20)));
  }

  /// Adds to the derivatives by g's outputs, given those by a probe's mean and deviation.
  void decode_backward(const Probe<T>& probe, T by_mean, T by_deviation, T* deltas) const {
    const Index gates = gate_count(shape.inputs);
    deltas += probe.channel * outputs_per_channel();
    for (Index gate = 0; gate < gates; ++gate) deltas[gate] += by_mean * probe.basis.data()[gate];
    if (probe.deviation == 0) return;
    const T by_exponent = by_deviation * (probe.deviation - least_deviation);
    deltas[gates] += by_exponent;
    deltas[gates + 1] += by_exponent * probe.log_age;
  }

  /// A decoded probe's mean and standard deviation, in the user's units.
  std::pair<double, double> forecast(const Probe<T>& probe) const {
    if (!is_finite(probe.mean) || !is_finite(probe.deviation)) {
      fail<Divergence>("channel ", probe.channel,
                       ": the forecast is not finite; fit the model again");
    }
    // An exact reading at this very time needs no forecast.
    const bool follows =
        probe.anchored && (probe.age == 0 || calibration.follows_last[probe.channel] != 0);
    return {follows ? probe.anchor : probe.anchor + probe.unit * probe.mean,
            shape.variance ? probe.unit * probe.deviation + probe.doubt : 0};
  }

 private:
  static constexpr T least_deviation = T(1e-3);
};

/// The weights as the backward pass reads them.
template <Real T>
struct Transposes {
  MlpTransposes<T> drift, jump, readout;

  void update(const Networks<T>& networks) {
    networks.drift.mlp.transpose(networks.weights[0], drift);
    networks.jump.mlp.transpose(networks.weights[0], jump);
    networks.readout.transpose(networks.weights[0], readout);
  }
};

}  // namespace sigrep::detail
