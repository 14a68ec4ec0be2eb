#pragma once

#include <array>
#include <sigrep/core/field_lists.hpp>
#include <sigrep/njode/encoder.hpp>
#include <sigrep/njode/stepper.hpp>
#include <sigrep/njode/window_readers.hpp>
#include <variant>
#include <vector>

namespace sigrep {

/// The forecast of every channel at one time, in the user's units.
struct Forecast {
  Vector<double> mean;       ///< Conditional expectations.
  Vector<double> deviation;  ///< Standard deviations; 0 if the model has no variance output.
};

/// A fitted model on a live feed; get one from `model.filter()`. It never allocates after that.
///
/// The networks have two readers that are restarted in turn, so that the one that answers has seen
/// between half a training window and a whole one. The filter can therefore run for ever. Bad input
/// changes nothing. Each alternative of `AnyReaders` has the members of `detail::WindowReaders`.
template <Real T, class Encoder, class AnyReaders = std::variant<detail::WindowReaders>>
class Filter {
 public:
  /// A filter that has seen nothing.
  Filter(const detail::Networks<T>& networks, const detail::EncoderAdapter<T, Encoder>& encoder,
         AnyReaders readers)
      : networks_(&networks),
        silent_(networks.silent()),
        readers_(std::move(readers)),
        stepper_(networks),
        encoders_{encoder, encoder},
        point_(networks.shape.dim + 1),
        frames_(static_cast<std::size_t>(networks.shape.dim)),
        forecast_{Vector<double>(networks.shape.dim), Vector<double>(networks.shape.dim)},
        readings_(frames_.size()) {
    networks.calibration.require_fitted();
  }

  /// Takes in the readings at `time`, which is later than the last; they are in channel order.
  void observe(double time, std::span<const Reading> readings) {
    std::visit([&](auto& readers) { observe_with(readers, time, readings); }, readers_);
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
  /// next call. Past the model's horizon, the networks' state stays as it is there. `known` has the
  /// values at that time of a Forecaster's channels that are known ahead.
  const Forecast& predict(double time, std::span<const Reading> known = {}) {
    require(rows_ > 0, "predict: the filter has observed nothing yet");
    std::visit([&](auto& readers) { predict_with(readers, time, known); }, readers_);
    predicted_ = true;
    return forecast_;
  }

  /// Lists the state, so that a live process can restart with a new filter of the same model.
  static void visit_fields(auto& self, auto&& visit) { visit_state(self, visit, 0); }

 protected:
  /// The fields, for a model that has `other_parts` than its networks, with this fingerprint.
  static void visit_state(auto& self, auto&& visit, std::uint64_t other_parts) {
    static_assert(HasFields<Encoder>, "sigrep: to save a filter, its encoder needs visit_fields");
    if (visit.version >= 2) {
      const std::uint64_t model = detail::fingerprint(*self.networks_) ^ other_parts;
      auto stored = model;
      visit("model", stored);
      require(stored == model, "the filter's state belongs to another model");
    }
    visit("rows", self.rows_);
    visit("stagger", self.stagger_);
    std::visit([&]<class Readers>(Readers& readers) { Readers::visit_fields(readers, visit); },
               self.readers_);
    detail::NetworkStepper<T>::visit_fields(self.stepper_, visit);
    visit("encoder0", self.encoders_[0].encoder);
    visit("encoder1", self.encoders_[1].encoder);
  }

  ///@{
  /// The last forecast, and the frame that a channel's was made in.
  const Forecast& last_forecast() const {
    require(predicted_, "the filter has made no forecast since its last row; call predict first");
    return forecast_;
  }
  const detail::Frame<T>& frame(Index channel) const {
    return frames_[static_cast<std::size_t>(channel)];
  }
  ///@}

 private:
  std::size_t serving() const { return static_cast<std::size_t>(stagger_.serving()); }

  void observe_with(auto& readers, double time, std::span<const Reading> readings) {
    const std::size_t served = serving();
    detail::require_next_time(time, rows_ > 0, readers.time(served), rows_);
    detail::require_readings(readings, forecast_.mean.size(), rows_);
    ++rows_;
    predicted_ = false;
    const double elapsed = time - readers.jump_time(served);
    const std::array ages{readers.age(0), readers.age(1)};
    if (!readers.take(time, readings)) return;
    const Calibration& calibration = networks_->calibration;
    std::array<bool, 2> first{};
    stagger_.advance(time, calibration.window, calibration.window_span(), [&](Index reader) {
      readers.restart(static_cast<std::size_t>(reader), served, time);
      first[static_cast<std::size_t>(reader)] = true;
    });
    for (const std::size_t reader : {serving(), 1 - serving()}) {
      if (!stagger_.active(static_cast<Index>(reader))) continue;
      readers.write(reader, time, readings, stepper_.context(), point_.data());
      if (silent_) continue;
      encoders_[reader].encode(first[reader], point_.data(),
                               stepper_.context() + networks_->wiring.inputs);
      stepper_.jump(static_cast<Index>(reader), first[reader], ages[reader], elapsed);
    }
  }

  void predict_with(auto& readers, double time, std::span<const Reading> known) {
    const std::size_t reader = serving();
    detail::require_query_time(time, readers.time(reader));
    detail::require_readings(known, forecast_.mean.size(), rows_);
    if (!silent_)
      stepper_.read(stagger_.serving(), readers.age(reader), time - readers.jump_time(reader));
    const Calibration& calibration = networks_->calibration;
    for (Index channel = 0; detail::Frame<T> & frame : frames_) {
      frame = readers.template frame<T>(reader, channel, time, known);
      const auto correction = networks_->head.decode(stepper_.outputs(), frame, calibration.rules);
      std::tie(forecast_.mean[channel], forecast_.deviation[channel]) =
          networks_->head.in_user_units(frame, correction, calibration);
      ++channel;
    }
  }

  const detail::Networks<T>* networks_;
  bool silent_;  // untrained networks need not run
  AnyReaders readers_;
  detail::NetworkStepper<T> stepper_;
  Stagger stagger_;
  std::array<detail::EncoderAdapter<T, Encoder>, 2> encoders_;
  Index rows_ = 0;
  Vector<double> point_;
  std::vector<detail::Frame<T>> frames_;
  Forecast forecast_;
  bool predicted_ = false;
  std::vector<Reading> readings_;
};

}  // namespace sigrep
