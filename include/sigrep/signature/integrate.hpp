#pragma once

#include <atomic>
#include <sigrep/signature/direct.hpp>
#include <sigrep/signature/forward_pass.hpp>
#include <sigrep/signature/plan.hpp>
#include <sigrep/signature/rebuild.hpp>

// The forward engine: from a batch to a row of results for each path.

namespace sigrep::detail {

/// What becomes of a signature before it is stored. An output has
///
/// - `width`, the length of a row, and `complete`, the last level that it needs in full;
///   above that it reads only Lyndon words;
/// - `convert(signature, scratch)`, on scalars and on lanes, which returns the row and may use
///   `scratch_size` values.
template <int Dim, int Depth>
struct SignatureOutput {
  static constexpr int width = tensor_size<Dim, Depth>;
  static constexpr int complete = Depth;
  static constexpr Index scratch_size = 0;

  template <class V>
  static const V* convert(const V* signature, V* /*scratch*/) {
    return signature;
  }
};

/// One thread's memory for the signatures of a group.
template <Real T, int Dim, int Depth, int Complete>
class LaneIntegrator {
  using V = Lanes<T>;
  using Layout = BlockLayout<Dim, Depth>;
  static constexpr Index size = tensor_size<Dim, Depth>;

  /// Rounding errors grow with the root of the number of steps added to one state. So long
  /// segments go stretch by stretch, and Chen's identity joins the stretches. In low dimensions
  /// a whole level can nearly cancel, and joins are cheap.
  static Index stretch_steps(Index steps) {
    constexpr Index usual = std::same_as<T, double> ? 1024 : 64 * std::min(Dim - 1, 8);
    return steps <= usual * usual ? usual : static_cast<Index>(std::sqrt(steps));
  }

 public:
  LaneIntegrator() { Layout::template fill_root<T>(partials_); }

  /// The result lasts until the next call.
  template <Real Source>
  const V* integrate(const Group<T, Source>& group) {
    const Index length = stretch_steps(group.steps());
    const Index stretches = std::max<Index>(1, (group.steps() + length / 2) / length);
    if (stretches > 1 && !spare_) spare_ = make_scratch<V>(size);
    V* total = spare_.get();
    V* latest = state_;
    for (Index i = 0; i < stretches; ++i) {
      const Index end = i + 1 < stretches ? (i + 1) * length : group.steps();
      integrate_stretch(group, i * length, end, latest);
      if (i > 0) prepend_signature<Dim, Depth>(total, latest);
      std::swap(total, latest);
    }
    return total;
  }

 private:
  template <Real Source>
  void integrate_stretch(const Group<T, Source>& group, Index start, Index end, V* state) {
    const WordSet words = choose_words<T, Dim, Depth, Complete>(end - start);
    set_identity<Dim, Depth>(state);
    for (Index blocks = ceil_div(end - start, Layout::steps); blocks > 0; --blocks) {
      const Index count = ceil_div(end - start, blocks);
      group.template load_steps<Dim>(start, count, steps_);
      ForwardPass<T, Dim, Depth> pass{state, partials_, steps_, static_cast<int>(count)};
      walk<Dim, Depth>(pass, words);
      start += count;
    }
    if constexpr (may_rebuild<T, Dim, Depth, Complete>) {
      if (words == WordSet::lyndon_prefixes) rebuild_table<Dim, Complete>().apply(state);
    }
  }

  V steps_[Layout::steps * Dim];
  V partials_[Layout::partial_count];
  V state_[size];
  Scratch<V> spare_;
};

/// The signatures of a plan's pieces, a row each.
template <Real T, int Dim, int Depth, int Complete, Real Source>
Scratch<T> integrate_pieces(const Plan<T, Source>& plan, int threads) {
  constexpr Index size = tensor_size<Dim, Depth>;
  Scratch<T> rows = make_scratch<T>(std::ssize(plan.pieces) * size);
  using Worker = LaneIntegrator<T, Dim, Depth, Complete>;
  plan.template for_each_group<Worker>(plan.pieces, size, threads, [&](Worker& worker, auto group) {
    scatter_lanes(worker.integrate(group), group.rows(rows.get(), size), all_lanes<T>(size));
  });
  return rows;
}

/// Joins `count` consecutive signatures, pairwise to keep rounding errors low, into the last row.
template <int Dim, int Depth, Real T>
T* join_rows(T* rows, Index count) {
  constexpr Index size = tensor_size<Dim, Depth>;
  for (Index gap = 1; gap < count; gap *= 2) {
    for (Index right = count - 1; right >= gap; right -= 2 * gap) {
      prepend_signature<Dim, Depth>(rows + (right - gap) * size, rows + right * size);
    }
  }
  return rows + (count - 1) * size;
}

/// Runs a plan on the lanes, and returns whether all results are finite.
template <Real T, int Dim, int Depth, class Output, Real Source>
bool integrate_on_lanes(const Plan<T, Source>& plan, T* out, int threads) {
  constexpr Index size = tensor_size<Dim, Depth>;
  struct Worker {
    LaneIntegrator<T, Dim, Depth, Output::complete> lanes;
    Lanes<T> scratch[Output::scratch_size + 1];
  };
  std::atomic<bool> finite = true;
  plan.template for_each_group<Worker>(plan.whole, size, threads, [&](Worker& worker, auto group) {
    const Lanes<T>* const result = Output::convert(worker.lanes.integrate(group), worker.scratch);
    scatter_lanes(result, group.rows(out, Output::width), all_lanes<T>(Output::width));
    const auto* const values = reinterpret_cast<const T*>(result);
    if (!all_finite(values, Index{Output::width} * lane_count<T>)) finite = false;
  });
  if (plan.cuts.empty()) return finite;

  const Scratch<T> pieces = integrate_pieces<T, Dim, Depth, Output::complete>(plan, threads);
  parallel_for(std::ssize(plan.cuts), plan.threads_for_joins(size, threads), [&](Index i, int) {
    const Cut& cut = plan.cuts[static_cast<std::size_t>(i)];
    const T* const signature = join_rows<Dim, Depth>(pieces.get() + cut.first * size, cut.count);
    const Scratch<T> scratch = make_scratch<T>(Output::scratch_size);
    if (!store_row<Output>(signature, out + cut.path * Output::width, scratch.get()))
      finite = false;
  });
  return finite;
}

/// The same path by path, where lanes do not pay: for a few steps, and for closed forms.
template <Real T, int Depth, class Output, PathBatch Batch>
bool integrate_directly(const Batch& batch, T* out) {
  constexpr int size = tensor_size<Batch::dim, Depth>;
  constexpr bool in_place = Output::scratch_size == 0;
  constexpr int work_size = in_place ? 1 : size + Output::scratch_size;
  SizedVector<T, work_size> work = zero_vector<T, work_size>();
  Stepper<T, Batch::dim, Depth> stepper;
  bool finite = true;
  for (Index path = 0; path < batch.size(); ++path, out += Output::width) {
    require_finite_path_of(batch, path);
    T* const signature = in_place ? out : work.data() + Output::scratch_size;
    stepper.integrate(signature, batch[path].data(), step_count(batch[path]));
    finite &= store_row<Output>(signature, out, work.data());
  }
  return finite;
}

/// Writes a row for each path to `out`, and returns whether all are finite.
template <Real T, int Depth, class Output, PathBatch Batch>
bool try_integrate(const Batch& batch, T* out, Execution execution) {
  require_thread_count(execution.threads);
  if constexpr (Batch::dim > 1 && Depth > 1) {
    if (total_steps(batch) > 6 * lane_count<T>) {
      const Plan<T, typename Batch::Scalar> plan(batch);
      return integrate_on_lanes<T, Batch::dim, Depth, Output>(plan, out, execution.threads);
    }
  }
  return integrate_directly<T, Depth, Output>(batch, out);
}

/// The same, but it throws the reason for the first row that is not finite. A bad point spoils the
/// steps next to it, so the results show it without a pass over the input.
template <Real T, int Depth, class Output, PathBatch Batch>
void integrate(const Batch& batch, T* out, Execution execution) {
  if (try_integrate<T, Depth, Output>(batch, out, execution)) return;
  Index path = 0;
  while (all_finite(out + path * Output::width, Output::width)) ++path;
  explain_failure<T, Depth>(batch, path);
}

template <Real T, int Depth, class Output, PathBatch Batch>
RowMatrix<T> integrate_rows(const Batch& batch, Execution execution) {
  RowMatrix<T> rows(batch.size(), Output::width);
  integrate<T, Depth, Output>(batch, rows.data(), execution);
  return rows;
}

}  // namespace sigrep::detail
