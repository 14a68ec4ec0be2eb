#pragma once

#include <array>
#include <sigrep/njode/networks.hpp>
#include <vector>

namespace sigrep {

/// The forecast of every channel at one time, in the user's units.
struct Forecast {
  Vector<double> mean;       ///< Conditional expectations.
  Vector<double> deviation;  ///< Standard deviations; 0 if the model has no variance output.
};

namespace detail {

/// A model's memory of one window.
template <Real T>
struct Reader {
  History history;
  PaddedRows<T> state;  // H after the last jump
  PaddedRows<T> shift;  // f's context after its first layer

  explicit Reader(const NjodeShape& shape)
      : history(shape.dim, shape.inputs), state(shape.latent, 1), shift(shape.hidden, 1) {}

  static void visit_fields(auto& self, auto&& visit) {
    auto latent = self.state.array(0).matrix();
    auto context = self.shift.array(0).matrix();
    visit("history", self.history);
    visit("state", latent);
    visit("shift", context);
  }
};

/// Runs the networks for one Reader at a time, in memory that it allocates once.
template <Real T>
class ReaderStepper {
 public:
  explicit ReaderStepper(const Networks<T>& networks)
      : networks_(&networks),
        drift_(networks.drift.mlp.template make_tape<T>(1)),
        jump_(networks.jump.mlp.template make_tape<T>(1)),
        readout_(networks.readout.template make_tape<T>(1)),
        slots_(networks.shape.latent, 2 * (ring + 1)),
        context_(networks.context_size, 1) {}

  void observe(Reader<T>& reader, AnyEncoder<T>& encoder, double time,
               std::span<const Reading> readings) {
    const T* weights = networks_->weights[0];
    const bool first = time == reader.history.time();
    if (networks_->shape.recurrent) {
      (first ? Mix<T>{} : state_at(reader, time)).evaluate(slots_, jump_.values[0][0]);
    }
    reader.history.observe(time, readings, networks_->calibration, encoder, context_[0]);
    networks_->standardise(context_[0]);
    networks_->drift.context.template forward<T>(weights, 1, rows_at(context_),
                                                 rows_at(reader.shift));
    networks_->jump.context.template forward<T>(weights, 1, rows_at(context_),
                                                rows_at(jump_.values[1]));
    networks_->jump.mlp.forward(weights, jump_, 0, 1);
    copy_row(reader.state[0], jump_.values.back()[0], slots_.width());
  }

  void predict(const Reader<T>& reader, double time, Forecast& forecast) {
    state_at(reader, time).evaluate(slots_, readout_.values[0][0]);
    networks_->readout.forward(networks_->weights[0], readout_, 0, 1);
    for (Index channel = 0; channel < forecast.mean.size(); ++channel) {
      Probe<T> probe = reader.history.template probe<T>(channel, time, networks_->calibration);
      networks_->decode(readout_.values.back()[0], probe);
      std::tie(forecast.mean[channel], forecast.deviation[channel]) = networks_->forecast(probe);
    }
  }

 private:
  static constexpr Index ring = 4;  // a step reads only the calls of the one before

  Mix<T> state_at(const Reader<T>& reader, double time) {
    Flow<T> flow(networks_->shape, networks_->calibration);
    copy_row(slots_[output_slot(ring)], reader.state[0], slots_.width());
    flow.restart(ring, reader.history.age());
    Index calls = 0;
    return flow.at(time - reader.history.time(), [&](const Mix<T>& state, const Clock<T>& clock) {
      const Index call = calls++ % ring;
      state.evaluate(slots_, slots_[input_slot(call)]);
      networks_->drift.load(slots_[input_slot(call)], clock, reader.shift[0], drift_, 0);
      networks_->drift.mlp.forward(networks_->weights[0], drift_, 0, 1);
      copy_row(slots_[output_slot(call)], drift_.values.back()[0], slots_.width());
      return call;
    });
  }

  const Networks<T>* networks_;
  MlpTape<T> drift_, jump_, readout_;
  PaddedRows<T> slots_;
  PaddedRows<T> context_;
};

}  // namespace detail

/// A fitted PD-NJ-ODE on a live feed; get one from `model.filter()`. It never allocates after that.
///
/// Two readers are restarted in turn, so that the one that answers has seen between half a training
/// window and a whole one. The filter can therefore run for ever. Bad input changes nothing.
template <Real T, class Encoder>
class Filter {
 public:
  /// A filter that has seen nothing.
  Filter(const detail::Networks<T>& networks, const detail::EncoderAdapter<T, Encoder>& encoder)
      : calibration_(&networks.calibration),
        stepper_(networks),
        readers_{detail::Reader<T>(networks.shape), detail::Reader<T>(networks.shape)},
        encoders_{encoder, encoder},
        forecast_{Vector<double>(networks.shape.dim), Vector<double>(networks.shape.dim)},
        readings_(static_cast<std::size_t>(networks.shape.dim)) {
    calibration_->require_fitted();
  }

  /// Takes in the readings at `time`, which is later than the last; they are in channel order.
  void observe(double time, std::span<const Reading> readings) {
    const detail::History& known = serving().history;
    detail::require_next_time(time, rows_ > 0, known.time(), rows_);
    detail::require_readings(readings, forecast_.mean.size(), rows_);
    stagger_.advance(time, calibration_->window, calibration_->window_span(), [&](Index reader) {
      readers_[static_cast<std::size_t>(reader)].history.start(time, known.last(),
                                                               calibration_->channels);
    });
    for (std::size_t reader = 0; reader < 2; ++reader) {
      if (!stagger_.active(static_cast<Index>(reader))) continue;
      stepper_.observe(readers_[reader], encoders_[reader], time, readings);
    }
    ++rows_;
  }

  /// Takes in the entries of the vector `values` for which `mask[channel]` holds.
  /// A shorter vector gives the leading channels.
  template <class Derived, class Mask>
  void observe(double time, const Eigen::DenseBase<Derived>& values, const Mask& mask) {
    detail::gather_readings(values, mask, readings_);
    observe(time, readings_);
  }

  /// Takes in all of `values`.
  template <class Derived>
  void observe(double time, const Eigen::DenseBase<Derived>& values) {
    observe(time, values, Eigen::ArrayX<bool>::Constant(values.size(), true));
  }

  /// The forecast for `time`, which is no earlier than the last observation; it lasts until the
  /// next call. Past the model's horizon, the mean stays as it is there.
  const Forecast& predict(double time) {
    require(rows_ > 0, "predict: the filter has observed nothing yet");
    require(is_finite(time) && time >= serving().history.time(), std::setprecision(15),
            "predict: expected a time no earlier than the last observation at ",
            serving().history.time(), ", got ", time);
    stepper_.predict(serving(), time, forecast_);
    return forecast_;
  }

  /// Lists the state, so that a live process can restart with a new filter of the same model.
  static void visit_fields(auto& self, auto&& visit) {
    static_assert(HasFields<Encoder>, "sigrep: to save a filter, its encoder needs visit_fields");
    visit("rows", self.rows_);
    visit("stagger", self.stagger_);
    visit("reader0", self.readers_[0]);
    visit("reader1", self.readers_[1]);
    visit("encoder0", self.encoders_[0].encoder);
    visit("encoder1", self.encoders_[1].encoder);
  }

 private:
  const detail::Reader<T>& serving() const {
    return readers_[static_cast<std::size_t>(stagger_.serving())];
  }

  const Calibration* calibration_;
  detail::ReaderStepper<T> stepper_;
  Stagger stagger_;
  std::array<detail::Reader<T>, 2> readers_;
  std::array<detail::EncoderAdapter<T, Encoder>, 2> encoders_;
  Index rows_ = 0;
  Forecast forecast_;
  std::vector<Reading> readings_;
};

}  // namespace sigrep
