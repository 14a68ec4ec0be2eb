#pragma once

#include <atomic>
#include <sigrep/signature/forward_pass.hpp>
#include <sigrep/signature/overflow.hpp>
#include <sigrep/signature/plan.hpp>
#include <sigrep/signature/tensor_words.hpp>

// The forward engine: from a batch to a row of results for each path.

namespace sigrep::detail {

/// What becomes of a signature before it is stored. An output has `width()`, the length of a row,
/// and `convert(signature, scratch)`, on scalars and on lanes, which returns the row and may use
/// `scratch_size()` values. This one keeps the signature as it is.
struct SignatureOutput {
  Index size;

  Index width() const { return size; }
  Index scratch_size() const { return 0; }

  template <class V>
  const V* convert(const V* signature, V* /*scratch*/) const {
    return signature;
  }
};

/// One thread's memory for the signatures of a group. For `Words` see tensor_words.hpp.
template <Real T, class Words>
class LaneIntegrator {
  using V = Lanes<T>;

 public:
  /// `scratch_size` further values are for the caller.
  LaneIntegrator(const Words& words, Index scratch_size)
      : words_(words),
        memory_(make_scratch<V>(words.partial_count() + words.block * words.dim + words.size +
                                scratch_size)),
        steps_(memory_.get() + words.partial_count()),
        state_(steps_ + words.block * words.dim) {
    fill_root<T>(words.block, words.height(), memory_.get());
  }

  V* scratch() { return state_ + words_.size; }

  /// The result lasts until the next call.
  template <Real Source>
  const V* integrate(const Group<T, Source>& group) {
    const Index length = stretch_steps(group.steps());
    const Index stretches =
        words_.joinable() ? std::max<Index>(1, (group.steps() + length / 2) / length) : 1;
    if (stretches > 1 && !spare_) spare_ = make_scratch<V>(words_.size);
    V* total = spare_.get();
    V* latest = state_;
    for (Index i = 0; i < stretches; ++i) {
      const Index end = i + 1 < stretches ? (i + 1) * length : group.steps();
      integrate_stretch(group, i * length, end, latest);
      if (i > 0) words_.join(total, latest, latest);
      std::swap(total, latest);
    }
    return total;
  }

 private:
  /// Rounding errors grow with the root of the number of steps added to one state. So long
  /// segments go stretch by stretch, and Chen's identity joins the stretches. In low dimensions
  /// a whole level can nearly cancel, and joins are cheap.
  Index stretch_steps(Index steps) const {
    const Index usual = std::same_as<T, double> ? 1024 : 64 * std::clamp(words_.dim - 1, 1, 8);
    return steps <= usual * usual ? usual : static_cast<Index>(std::sqrt(steps));
  }

  template <Real Source>
  void integrate_stretch(const Group<T, Source>& group, Index start, Index end, V* state) {
    const Walked walked = words_.choose(end - start);
    set_identity(words_.size, state);
    for (Index blocks = ceil_div(end - start, words_.block); blocks > 0; --blocks) {
      const Index count = ceil_div(end - start, blocks);
      group.load_steps(words_.dim, start, count, steps_);
      const ForwardPass<T, decltype(Words::dim), decltype(Words::block)> pass{
          state, memory_.get(), steps_, static_cast<int>(count), words_.dim, words_.block};
      words_.walk(pass, walked);
      start += count;
    }
    words_.complete(walked, state);
  }

  Words words_;
  Scratch<V> memory_;  // the partials come first
  V* steps_;
  V* state_;
  Scratch<V> spare_;
};

/// Writes the output of each segment to its row, and returns whether all are finite.
template <Real T, class Words, class Output, Real Source>
bool integrate_segments(const Words& words, const Output& output,
                        const std::vector<Segment<Source>>& segments, T* out, int threads) {
  using Worker = LaneIntegrator<T, Words>;
  const Index width = output.width();
  std::atomic<bool> finite = true;
  const auto run = [&](Worker& worker, const Group<T, Source>& group) {
    const Lanes<T>* const result = output.convert(worker.integrate(group), worker.scratch());
    scatter_lanes(result, group.rows(out, width), all_lanes<T>(width));
    if (!all_finite(reinterpret_cast<const T*>(result), width * lane_count<T>)) finite = false;
  };
  Plan<T, Source>::template for_each_group<Worker>(segments, words.size, threads, run, words,
                                                   output.scratch_size());
  return finite;
}

/// The signatures of a plan's pieces, a row each.
template <Real T, class Words, Real Source>
Scratch<T> integrate_pieces(const Words& words, const Plan<T, Source>& plan, int threads) {
  Scratch<T> rows = make_scratch<T>(std::ssize(plan.pieces) * words.size);
  integrate_segments(words, SignatureOutput{words.size}, plan.pieces, rows.get(), threads);
  return rows;
}

/// Joins `count` consecutive signatures, pairwise to keep rounding errors low, into the last row.
template <class Words, Real T>
T* join_rows(const Words& words, T* rows, Index count) {
  const Index size = words.size;
  for (Index gap = 1; gap < count; gap *= 2) {
    for (Index right = count - 1; right >= gap; right -= 2 * gap) {
      words.join(rows + (right - gap) * size, rows + right * size, rows + right * size);
    }
  }
  return rows + (count - 1) * size;
}

/// Runs a batch on the lanes, and returns whether all results are finite.
template <Real T, class Words, class Output, Real Source>
bool integrate_on_lanes(const Words& words, const Output& output, const Paths<Source>& paths,
                        T* out, int threads) {
  const Plan<T, Source> plan(paths, words.joinable());
  std::atomic<bool> finite = integrate_segments(words, output, plan.whole, out, threads);
  if (plan.cuts.empty()) return finite;

  const Index size = words.size;
  const Scratch<T> pieces = integrate_pieces(words, plan, threads);
  parallel_for(std::ssize(plan.cuts), plan.threads_for_joins(size, threads), [&](Index i, int) {
    const Cut& cut = plan.cuts[static_cast<std::size_t>(i)];
    const T* const signature = join_rows(words, pieces.get() + cut.first * size, cut.count);
    const Scratch<T> scratch = make_scratch<T>(output.scratch_size());
    T* const row = out + cut.path * output.width();
    if (!store_row(output, signature, row, scratch.get())) finite = false;
  });
  return finite;
}

/// The same path by path, where lanes do not pay: for a few steps, and for closed forms.
template <Real T, class S, class Output, Real Source>
bool integrate_directly(S shape, const Output& output, const Paths<Source>& paths, T* out) {
  const Index scratch_size = output.scratch_size();
  const bool in_place = scratch_size == 0;
  const Scratch<T> work = in_place ? nullptr : make_scratch<T>(scratch_size + shape.size);
  Stepper<T, S> stepper(shape);
  bool finite = true;
  for (Index path = 0; path < paths.size(); ++path, out += output.width()) {
    paths.require_finite(path);
    T* const signature = in_place ? out : work.get() + scratch_size;
    stepper.integrate(signature, paths[path].data, paths[path].steps());
    finite &= store_row(output, signature, out, work.get());
  }
  return finite;
}

/// The lanes cost a plan, their memory and two transposes, and one path fills them only when it is
/// cut into pieces, which must be joined. That pays from about six steps for each lane. One path of
/// a tiny shape stays in registers, which keeps it ahead for about 128 steps.
template <Real T, class S, Real Source>
bool lanes_pay(S shape, const Paths<Source>& paths) {
  return paths.steps() > (paths.size() == 1 && is_tiny(shape) ? 128 : 6 * lane_count<T>);
}

/// Writes a row for each path to `out`, and returns whether all are finite. The output reads the
/// levels up to `complete` in full.
template <Real T, class S, class Complete, class Output, Real Source>
bool try_integrate(S shape, Complete complete, const Output& output, const Paths<Source>& paths,
                   T* out, Execution execution) {
  require_thread_count(execution.threads);
  if constexpr (may_walk<S>) {
    if (!has_closed_form(shape) && lanes_pay<T>(shape, paths)) {
      return integrate_on_lanes(TensorWords<T, S>(shape, complete), output, paths, out,
                                execution.threads);
    }
  }
  return integrate_directly(shape, output, paths, out);
}

/// The same for the signatures themselves.
template <Real T, class S, Real Source>
bool try_signatures(S shape, const Paths<Source>& paths, T* out, Execution execution) {
  return try_integrate(shape, shape.depth, SignatureOutput{shape.size}, paths, out, execution);
}

/// The first row that is not finite. There must be one.
template <Real T>
Index first_bad_row(const T* rows, Index width) {
  Index row = 0;
  while (all_finite(rows + row * width, width)) ++row;
  return row;
}

/// Writes the signatures, or throws the reason for the first that is not finite. A bad point spoils
/// the steps next to it, so the results show it without a pass over the input.
template <Real T, class S, Real Source>
void write_signatures(S shape, const Paths<Source>& paths, T* out, Execution execution) {
  if (try_signatures(shape, paths, out, execution)) return;
  explain_failure<T>(shape, paths, first_bad_row(out, shape.size));
}

}  // namespace sigrep::detail
