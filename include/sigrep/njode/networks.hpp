#pragma once

#include <sigrep/learn/mlp.hpp>
#include <sigrep/njode/flow.hpp>
#include <sigrep/njode/head.hpp>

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
  Wiring wiring;
  Index context_size;
  Head<T> head;
  ContextNetwork drift;
  ContextNetwork jump;
  Mlp readout;
  PaddedRows<T> weights;  // one row
  Calibration calibration;
  Vector<T> context_mean;
  Vector<T> context_gain;

  Networks(const NjodeShape& sizes, const Wiring& observer, Index features,
           const NjodeOptions& settings)
      : shape(sizes),
        options(settings),
        wiring(observer),
        context_size(wiring.inputs + features),
        head(wiring.gates, shape.variance),
        drift(shape, context_size, shape.latent, wiring.log_clock ? 4 : 1, size_),
        jump(shape, context_size, shape.recurrent ? shape.latent : 0, 0, size_),
        readout({shape.latent, 0, shape.hidden, shape.readout_layers,
                 shape.dim * head.outputs_per_channel(), shape.activation},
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
    readout.draw(weights[0], 0, random);  // so the first forecast is the observer's own
  }

  Index parameter_count() const {
    return drift.parameter_count() + jump.parameter_count() + readout.parameter_count();
  }

  /// Whether g is 0 whatever it reads, as it is before training.
  bool silent() const { return readout.last_layer().is_zero(weights[0]); }

  /// Multiplies the correction of a channel's mean by `share`.
  void scale_correction(Index channel, T share) {
    for (Index gate = 0; gate < wiring.gates; ++gate) {
      readout.last_layer().scale_output(weights[0], channel * head.outputs_per_channel() + gate,
                                        share);
    }
  }

  Flow<T> flow() const { return {shape, wiring.log_clock, calibration}; }

  const ContextNetwork& network(bool is_jump) const { return is_jump ? jump : drift; }

  /// Weight decay.
  void shrink(T factor) {
    for (const ContextNetwork* network : {&drift, &jump}) {
      network->context.shrink(weights[0], factor);
      network->mlp.shrink(weights[0], factor);
    }
    readout.shrink(weights[0], factor);
  }

  /// Standardises a row that an observer wrote, and bends it softly into its bound.
  void standardise(T* context) const {
    const NjodeRules& rules = calibration.rules;
    auto x = Eigen::ArrayX<T>::Map(context, context_size);
    x = ((x - context_mean.array()) * context_gain.array())
            .max(T(-rules.input_clip))
            .min(T(rules.input_clip));
    x /= (1 + x.square() * T(1 / (rules.input_bound * rules.input_bound))).sqrt();
  }

  /// to <- b tanh(from / b), for an output of f or rho and the latent bound b.
  void bound_latent(T* to, const T* from) const {
    const T bound = T(calibration.rules.latent_bound);
    if (bound == 0) return copy_row(to, from, shape.latent);
    for (Index col = 0; col < shape.latent; col += lane_count<T>) {
      store_lanes(to + col, bound * tanh_lanes(load_lanes(from + col) * (1 / bound)));
    }
  }

  /// Writes the adjoint of that output, given the bounded value and its adjoint.
  void bound_latent_backward(T* to, const T* adjoint, const T* bounded) const {
    const T bound = T(calibration.rules.latent_bound);
    const T inverse = bound > 0 ? 1 / bound : 0;
    for (Index col = 0; col < shape.latent; col += lane_count<T>) {
      const Lanes<T> share = load_lanes(bounded + col) * inverse;
      store_lanes(to + col, load_lanes(adjoint + col) * (1 - share * share));
    }
  }

  /// Lists the state. The constant fields are the shape.
  static void visit_fields(auto& self, auto&& visit) {
    const NjodeShape& sizes = self.shape;
    visit("dim", sizes.dim);
    visit("latent", sizes.latent);
    visit("hidden", sizes.hidden);
    visit("layers", sizes.layers);
    visit("readout_layers", sizes.readout_layers);
    visit("activation", sizes.activation);
    visit("recurrent", sizes.recurrent);
    visit("solver", sizes.solver);
    visit("inputs", sizes.inputs);
    visit("variance", sizes.variance);
    auto flat = self.weights.array(0).matrix();
    visit("weights", flat);
    visit("calibration", self.calibration);
    visit("context_mean", self.context_mean);
    visit("context_gain", self.context_gain);
  }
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
