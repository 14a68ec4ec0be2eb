#pragma once

#include <sigrep/njode/networks.hpp>
#include <vector>

namespace sigrep::detail {

/// One call of g, and the probes that it answers.
template <Real T>
struct Read {
  Mix<T> state{};
  std::size_t first_probe = 0;
  std::size_t probes = 0;
  bool after = false;   // it follows the jump at its time
  bool paired = false;  // the next read is this one's `after`, with the same channels
};

/// All calls of f, rho and g that some windows need. They follow from the data alone, so they can
/// be listed before any network runs, and then be grouped into large products.
template <Real T>
class CallPlan {
 public:
  std::vector<Call<T>> calls;
  std::vector<Index> window_starts;  // where each window's calls begin
  std::vector<Read<T>> reads;
  std::vector<Probe<T>> probes;
  PaddedRows<T> contexts;  // a row per observation, as History wrote it
  Index context_count = 0;

  CallPlan(const Networks<T>& networks, const AnyEncoder<T>& encoder)
      : contexts(networks.context_size),
        networks_(&networks),
        encoder_(encoder.clone()),
        history_(networks.shape.dim, networks.shape.inputs),
        flow_(networks.shape, networks.calibration) {}

  void clear() {
    calls.clear();
    window_starts.clear();
    reads.clear();
    probes.clear();
    context_count = 0;
  }

  /// Begins a window, and shows the model its first row.
  void start(const Window& window) {
    window_starts.push_back(std::ssize(calls));
    history_.start(window.series->time(window.first), window.carried,
                   networks_->calibration.channels);
    jump({}, *window.series, window.first);
  }

  /// Shows the model a later row.
  void show(const Series& series, Index row) {
    jump(networks_->shape.recurrent ? state_at(series.time(row)) : Mix<T>{}, series, row);
  }

  /// Adds a read at `time`; times must not decrease within a window.
  void read(double time, bool after = false) {
    reads.push_back({after ? flow_.origin() : state_at(time), probes.size(), 0, after});
  }

  /// Adds a probe to the last read.
  void add(const Probe<T>& probe) {
    probes.push_back(probe);
    ++reads.back().probes;
  }

  Probe<T> probe(Index channel, double time) const {
    return history_.probe<T>(channel, time, networks_->calibration);
  }

  const History& history() const { return history_; }

 private:
  Mix<T> state_at(double time) {
    return flow_.at(time - history_.time(), [&](const Mix<T>& state, const Clock<T>& clock) {
      calls.push_back({false, state, clock, context_count - 1});
      return std::ssize(calls) - 1;
    });
  }

  void jump(const Mix<T>& state, const Series& series, Index row) {
    contexts.grow(context_count + 1);
    history_.observe(series.time(row), series.readings(row), networks_->calibration, *encoder_,
                     contexts[context_count]);
    flow_.restart(std::ssize(calls), history_.age());
    calls.push_back({true, state, {}, context_count++});
  }

  const Networks<T>* networks_;
  std::unique_ptr<AnyEncoder<T>> encoder_;
  History history_;
  Flow<T> flow_;
};

/// Fits the mean and the gain of each context input on a sample of the windows.
/// An input that never varies gets the gain 0: its weights will not be trained.
template <Real T>
void fit_context_scales(Networks<T>& networks, const AnyEncoder<T>& encoder,
                        std::span<const Window> windows) {
  constexpr std::size_t sample = 2048;
  CallPlan<T> plan(networks, encoder);
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(networks.context_size);
  Eigen::ArrayXd squares = mean;
  double count = 0;
  for (std::size_t at = 0; at < windows.size(); at += 1 + windows.size() / sample) {
    const Window& window = windows[at];
    plan.clear();
    plan.start(window);
    for (Index row = window.first + 1; row < std::min(window.last, window.first_hidden); ++row) {
      plan.show(*window.series, row);
    }
    for (Index row = 0; row < plan.context_count; ++row) {
      const Eigen::ArrayXd change = plan.contexts.array(row).template cast<double>() - mean;
      mean += change / ++count;
      squares += change.square() * (1 - 1 / count);
    }
  }
  const Index direct = History::input_count(networks.shape.dim, networks.shape.inputs);
  for (Index input = 0; input < mean.size(); ++input) {
    const double deviation = std::sqrt(squares[input] / count);
    const bool varies = deviation > 1e-5 * std::abs(mean[input]) + 1e-12;
    // The direct inputs have a natural size, and the mask of a rare channel should keep it.
    const double floor = input < direct ? 0.5 : 0;
    networks.context_mean[input] = T(mean[input]);
    networks.context_gain[input] = varies ? T(1 / std::max(deviation, floor)) : 0;
  }
}

}  // namespace sigrep::detail
