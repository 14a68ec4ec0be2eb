#pragma once

#include <array>
#include <sigrep/njode/networks.hpp>

namespace sigrep::detail {

/// Runs the networks row by row for the two readers of a Filter, in memory that it allocates once.
template <Real T>
class NetworkStepper {
 public:
  explicit NetworkStepper(const Networks<T>& networks)
      : networks_(&networks),
        drift_(networks.drift.mlp.template make_tape<T>(1)),
        jump_(networks.jump.mlp.template make_tape<T>(1)),
        readout_(networks.readout.template make_tape<T>(1)),
        states_(networks.shape.latent, 2),
        shifts_(networks.shape.hidden, 2),
        slots_(networks.shape.latent, 2 * (ring + 1)),
        context_(networks.context_size, 1),
        flow_(networks.flow()) {}

  /// Where the inputs of the next jump go.
  T* context() { return context_[0]; }

  /// Makes a reader's state jump, `elapsed` after its last jump at the model's time `age`.
  /// With `first`, the reader starts anew.
  void jump(Index reader, bool first, double age, double elapsed) {
    const T* weights = networks_->weights[0];
    if (networks_->shape.recurrent) {
      (first ? Mix<T>{} : state_at(reader, age, elapsed)).evaluate(slots_, jump_.values[0][0]);
    }
    networks_->standardise(context());
    networks_->drift.context.template forward<T>(weights, 1, rows_at(context_),
                                                 rows_at(shifts_, reader));
    networks_->jump.context.template forward<T>(weights, 1, rows_at(context_),
                                                rows_at(jump_.values[1]));
    networks_->jump.mlp.forward(weights, jump_, 0, 1);
    networks_->bound_latent(states_[reader], jump_.values.back()[0]);
    flowing_ = nobody;
  }

  /// Runs g on a reader's state at that time.
  void read(Index reader, double age, double elapsed) {
    state_at(reader, age, elapsed).evaluate(slots_, readout_.values[0][0]);
    networks_->readout.forward(networks_->weights[0], readout_, 0, 1);
  }

  /// g's outputs in the last read; zeros before the first.
  const T* outputs() const { return readout_.values.back()[0]; }

  static void visit_fields(auto& self, auto&& visit) {
    for (const Index reader : {0, 1}) {
      auto state = self.states_.array(reader).matrix();
      auto shift = self.shifts_.array(reader).matrix();
      visit(concat("reader", reader, ".state"), state);
      visit(concat("reader", reader, ".shift"), shift);
    }
    if constexpr (Writable<decltype(self)>) self.flowing_ = nobody;
  }

 private:
  static constexpr Index ring = 4;  // a step reads only the calls of the one before
  static constexpr Index nobody = -1;

  /// A later time for the same reader goes on from the steps that were taken.
  Mix<T> state_at(Index reader, double age, double elapsed) {
    if (std::exchange(flowing_, reader) != reader || elapsed < elapsed_) {
      copy_row(slots_[output_slot(ring)], states_[reader], slots_.width());
      flow_.restart(ring, age);
    }
    return flow_.at(elapsed_ = elapsed, [&](const Mix<T>& state, const Clock<T>& clock) {
      call_ = (call_ + 1) % ring;
      state.evaluate(slots_, slots_[input_slot(call_)]);
      networks_->drift.load(slots_[input_slot(call_)], clock, shifts_[reader], drift_, 0);
      networks_->drift.mlp.forward(networks_->weights[0], drift_, 0, 1);
      networks_->bound_latent(slots_[output_slot(call_)], drift_.values.back()[0]);
      return call_;
    });
  }

  const Networks<T>* networks_;
  MlpTape<T> drift_, jump_, readout_;
  PaddedRows<T> states_;  // each reader's H after its last jump
  PaddedRows<T> shifts_;  // and its context after f's first layer
  PaddedRows<T> slots_;
  PaddedRows<T> context_;
  Flow<T> flow_;
  Index flowing_ = nobody;  // the reader whose steps are in the slots ...
  double elapsed_ = 0;      // ... and how far they go
  Index call_ = 0;
};

}  // namespace sigrep::detail
