#pragma once

#include <array>
#include <sigrep/njode/plan.hpp>
#include <vector>

namespace sigrep::detail {

/// Runs a CallPlan forwards and backwards, on a tape whose size depends on that plan alone.
///
/// Each window keeps its own time grid. The calls that are due in all windows form one product, so
/// a window's result does not depend on its companions.
template <Real T>
class Pass {
 public:
  explicit Pass(const Networks<T>& networks)
      : networks_(&networks),
        sides_{Side(networks.drift), Side(networks.jump)},
        readout_(networks.readout.template make_tape<T>(read_block + 1)),
        slots_(networks.shape.latent),
        adjoints_(networks.shape.latent) {}

  /// Beside the plan's frames, the forecasts of the last run.
  std::vector<Correction<T>> forecasts;

  /// Makes the forecast in every frame.
  void forward(const CallPlan<T>& plan) {
    run_calls(plan, false, {});
    for (std::size_t first = 0; first < plan.reads.size();) first = run_reads(plan, first, {});
  }

  /// Also adds the gradient of a loss. `differentiate(first, last, deltas)` is given each range of
  /// decoded reads, and adds the loss's derivatives by g's outputs to a row for each.
  template <class Differentiate>
  void train(const CallPlan<T>& plan, const Transposes<T>& transposes, Dropout dropout,
             Differentiate&& differentiate, T* gradient) {
    run_calls(plan, true, dropout);
    adjoints_.zero(2 * std::ssize(plan.calls));
    for (std::size_t first = 0; first < plan.reads.size();) {
      const std::size_t last = run_reads(plan, first, next(dropout, groups_.size() + first));
      const auto rows = static_cast<Index>(last - first);
      readout_.deltas.front().zero(rows);
      readout_.deltas.back().zero(rows);
      differentiate(first, last, readout_.deltas.back());
      networks_->readout.backward(transposes.readout, readout_, 0, rows);
      networks_->readout.add_gradient(readout_, 0, rows, gradient);
      for (Index row = 0; row < rows; ++row) {
        plan.reads[first++].state.backward(readout_.deltas.front()[row], adjoints_);
      }
    }
    run_calls_backward(plan, transposes, gradient);
  }

 private:
  static constexpr Index read_block = 96;
  static constexpr Index gradient_block = 96;  // rows that make a good product and stay in cache

  /// The working memory of f or of rho.
  struct Side {
    MlpTape<T> tape;
    PaddedRows<T> shifts;        // each context after the first layer; going backwards, its adjoint
    std::vector<Index> order{};  // the calls, as they were made
    std::vector<std::pair<Index, Index>> due{};  // each waiting window's next call, and its end

    explicit Side(const ContextNetwork& network)
        : tape(network.mlp.make_tape<T>()), shifts(network.context.outputs()) {}

    Index call(Index position) const { return order[static_cast<std::size_t>(position)]; }
  };

  /// Calls of one network that run as one product.
  struct Group {
    bool jump;
    Index first;
    Index rows;
  };

  static Dropout next(Dropout dropout, std::size_t product) {
    return {dropout.rate, dropout.key + (product << 8)};
  }

  void schedule(const CallPlan<T>& plan) {
    const Call<T>* calls = plan.calls.data();
    groups_.clear();
    for (Side& side : sides_) side.order.clear();
    Index end = std::ssize(plan.calls);
    for (auto start = plan.window_starts.rbegin(); start != plan.window_starts.rend(); ++start) {
      sides_[1].due.emplace_back(*start, std::exchange(end, *start));
    }
    while (!sides_[0].due.empty() || !sides_[1].due.empty()) {
      // Jumps are the rarer calls, so they wait until enough are due.
      const bool jump = 2 * sides_[1].due.size() >= sides_[0].due.size();
      Side& side = sides_[jump];
      groups_.push_back({jump, std::ssize(side.order), std::ssize(side.due)});
      running_.swap(side.due);
      side.due.clear();
      for (const auto& [call, last] : running_) {
        side.order.push_back(call);
        if (call + 1 < last) sides_[calls[call + 1].jump].due.emplace_back(call + 1, last);
      }
    }
  }

  void run_calls(const CallPlan<T>& plan, bool taped, Dropout dropout) {
    const T* weights = networks_->weights[0];
    const Call<T>* calls = plan.calls.data();
    schedule(plan);
    slots_.grow(2 * std::ssize(plan.calls));
    forecasts.resize(plan.frames.size());
    for (const bool jump : {false, true}) {
      Side& side = sides_[jump];
      side.tape.grow(taped ? std::ssize(side.order) : std::ssize(plan.window_starts));
      side.shifts.grow(plan.context_count);
      for (Index first = 0; first < plan.context_count; first += gradient_block) {
        networks_->network(jump).context.template forward<T>(
            weights, std::min(gradient_block, plan.context_count - first),
            rows_at(plan.contexts, first), rows_at(side.shifts, first));
      }
    }
    for (std::size_t product = 0; product < groups_.size(); ++product) {
      const auto [jump, first, rows] = groups_[product];
      const ContextNetwork& network = networks_->network(jump);
      Side& side = sides_[jump];
      const Index base = taped ? first : 0;
      for (Index row = 0; row < rows; ++row) {
        const Index id = side.call(first + row);
        T* state = slots_[input_slot(id)];
        calls[id].state.evaluate(slots_, state);
        network.load(state, calls[id].clock, side.shifts[calls[id].context], side.tape, base + row);
      }
      network.mlp.forward(weights, side.tape, base, rows, next(dropout, product));
      for (Index row = 0; row < rows; ++row) {
        networks_->bound_latent(slots_[output_slot(side.call(first + row))],
                                side.tape.values.back()[base + row]);
      }
    }
  }

  /// Runs a block of reads from `first`, without parting a pair, and returns its end.
  std::size_t run_reads(const CallPlan<T>& plan, std::size_t first, Dropout dropout) {
    std::size_t last = std::min(first + read_block, plan.reads.size());
    if (plan.reads[last - 1].paired) ++last;
    const auto rows = static_cast<Index>(last - first);
    const Read<T>* reads = plan.reads.data() + first;
    for (Index row = 0; row < rows; ++row)
      reads[row].state.evaluate(slots_, readout_.values[0][row]);
    networks_->readout.forward(networks_->weights[0], readout_, 0, rows, dropout);
    for (Index row = 0; row < rows; ++row) {
      for (std::size_t at = reads[row].first_frame; at < reads[row].end_frame; ++at) {
        forecasts[at] = networks_->head.decode(readout_.values.back()[row], plan.frames[at],
                                               networks_->calibration.rules);
      }
    }
    return last;
  }

  void run_calls_backward(const CallPlan<T>& plan, const Transposes<T>& transposes, T* gradient) {
    const Call<T>* calls = plan.calls.data();
    std::array<Index, 2> unsummed{std::ssize(sides_[0].order), std::ssize(sides_[1].order)};
    for (Side& side : sides_) side.shifts.zero(plan.context_count);
    for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
      const auto [jump, first, rows] = *group;
      const Mlp& mlp = networks_->network(jump).mlp;
      Side& side = sides_[jump];
      std::vector<PaddedRows<T>>& deltas = side.tape.deltas;
      for (Index row = first; row < first + rows; ++row) {
        const Index id = side.call(row);
        networks_->bound_latent_backward(deltas.back()[row], adjoints_[output_slot(id)],
                                         slots_[output_slot(id)]);
        copy_row(deltas.front()[row], adjoints_[input_slot(id)], mlp.shape().state);
      }
      mlp.backward(jump ? transposes.jump : transposes.drift, side.tape, first, rows);
      for (Index row = first; row < first + rows; ++row) {
        const Call<T>& call = calls[side.call(row)];
        call.state.backward(deltas.front()[row], adjoints_);
        add_row(side.shifts[call.context], deltas[1][row], side.shifts.width());
      }
      if (first == 0 || unsummed[jump] - first >= gradient_block) {
        mlp.add_gradient(side.tape, first, std::exchange(unsummed[jump], first) - first, gradient);
      }
    }
    for (const bool jump : {false, true}) {
      networks_->network(jump).context.template add_gradient<T>(
          plan.context_count, rows_at(plan.contexts), rows_at(sides_[jump].shifts), gradient);
    }
  }

  const Networks<T>* networks_;
  std::array<Side, 2> sides_;  // indexed by Call::jump
  MlpTape<T> readout_;
  PaddedRows<T> slots_;
  PaddedRows<T> adjoints_;
  std::vector<Group> groups_;
  std::vector<std::pair<Index, Index>> running_;
};

}  // namespace sigrep::detail
