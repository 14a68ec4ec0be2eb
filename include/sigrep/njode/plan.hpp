#pragma once

#include <sigrep/njode/encoder.hpp>
#include <sigrep/njode/networks.hpp>
#include <vector>

namespace sigrep::detail {

/// One call of g, and the frames that it answers.
template <Real T>
struct Read {
  Mix<T> state{};
  std::size_t first_frame = 0;
  std::size_t end_frame = 0;
  bool paired = false;  // the next read follows the jump at this one's time, with the same channels
};

/// All calls of f, rho and g that some windows need. They follow from the data alone, so they can
/// be listed before any network runs, and then be grouped into large products.
template <Real T>
class CallPlan {
 public:
  std::vector<Call<T>> calls;
  std::vector<Index> window_starts;  // where each window's calls begin
  std::vector<Read<T>> reads;
  std::vector<Frame<T>> frames;
  PaddedRows<T> contexts;  // a row per jump
  Index context_count = 0;

  /// With `raw`, contexts are not standardised.
  CallPlan(const Networks<T>& networks, const AnyEncoder<T>& encoder, bool raw = false)
      : contexts(networks.context_size),
        networks_(&networks),
        encoder_(encoder.clone()),
        flow_(networks.flow()),
        point_(networks.shape.dim + 1),
        raw_(raw) {}

  void clear() {
    calls.clear();
    window_starts.clear();
    reads.clear();
    frames.clear();
    context_count = 0;
  }

  /// Begins a window, whose first call must be a jump.
  void start() { window_starts.push_back(std::ssize(calls)); }

  /// The state at `time`. Times must not decrease between two jumps.
  Mix<T> state_at(double time) {
    return flow_.at(time - jump_time_, [&](const Mix<T>& state, const Clock<T>& clock) {
      calls.push_back({false, state, clock, context_count - 1});
      return std::ssize(calls) - 1;
    });
  }

  /// The state right after the last jump.
  Mix<T> state_after_jump() const { return flow_.origin(); }

  /// The state that rho reads in a jump at `time`.
  Mix<T> state_before_jump(double time) {
    return networks_->shape.recurrent && !starting() ? state_at(time) : Mix<T>{};
  }

  /// Adds a jump from the state `before`. `write(inputs, point)` gives the observer's inputs and
  /// the encoder's point, and returns the model's t.
  void jump(double time, const Mix<T>& before, auto&& write) {
    contexts.grow(context_count + 1);
    T* context = contexts[context_count];
    flow_.restart(std::ssize(calls), write(context, point_.data()));
    encoder_->encode(starting(), point_.data(), context + networks_->wiring.inputs);
    if (!raw_) networks_->standardise(context);
    calls.push_back({true, before, {}, context_count++});
    jump_time_ = time;
  }

  /// Adds a call of g.
  void read(const Mix<T>& state) { reads.push_back({state, frames.size(), frames.size()}); }

  /// Adds a frame to the last read.
  void add(const Frame<T>& frame) {
    frames.push_back(frame);
    ++reads.back().end_frame;
  }

 private:
  bool starting() const { return window_starts.back() == std::ssize(calls); }

  const Networks<T>* networks_;
  std::unique_ptr<AnyEncoder<T>> encoder_;
  Flow<T> flow_;
  Vector<double> point_;
  bool raw_;
  double jump_time_ = 0;
};

}  // namespace sigrep::detail
