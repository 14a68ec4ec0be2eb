#pragma once

#include <sigrep/algebra/rows.hpp>
#include <sigrep/signature/backward_pass.hpp>
#include <sigrep/signature/integrate.hpp>

// The backward engine. It first writes the gradient of each step at the point where the step ends,
// and then turns those into the gradients of the points. Its memory does not depend on the lengths.
// A path has one owner here, so the engine overwrites its gradient and spares a pass of zeros.

namespace sigrep::detail {

[[noreturn]] inline void fail_gradient_overflow(std::string_view name) {
  fail<Divergence>(name, ": the gradient overflows; scale the path or the cotangent down");
}

/// The first path whose gradient is not finite. There must be one.
template <Real Source, Real T>
Index first_bad_gradient(const Paths<Source>& paths, const T* gradients) {
  for (Index path = 0;; ++path) {
    const Index count = paths[path].count * paths.dim();
    if (!all_finite(gradients, count)) return path;
    gradients += count;
  }
}

/// One thread's memory for the gradients of a group. For `Words` see tensor_words.hpp.
template <Real T, class Words>
class LaneDifferentiator {
  using V = Lanes<T>;

 public:
  explicit LaneDifferentiator(const Words& words)
      : words_(words),
        memory_(make_scratch<V>(2 * (words.block * words.dim + words.partial_count()) +
                                words.inner_size() + words.size)) {
    fill_root<T>(words.block, words.height(), memory_.get());
    std::fill_n(memory_.get() + words.partial_count(), words.partial_count(), V{});
  }

  /// `signatures` and `cotangents` have a row for each segment.
  void write_step_gradients(const Group<T, T>& group, TensorRows<T> signatures,
                            TensorRows<T> cotangents, T* gradients) {
    const Index size = words_.size;
    const Index inner = words_.inner_size();
    const int dim = words_.dim;
    V* const partials = memory_.get();
    V* const partial_gradients = partials + words_.partial_count();
    V* const steps = partial_gradients + words_.partial_count();
    V* const step_gradients = steps + words_.block * dim;
    V* const state = step_gradients + words_.block * dim;
    V* const cotangent = state + inner;
    const auto gather = [&](TensorRows<T> rows, Index count, T level_zero, V* out) {
      out[0] = broadcast(level_zero);
      count -= rows.first;
      gather_lanes<T>(group.rows(rows.data, rows.width()), all_lanes<T>(count), count,
                      out + rows.first);
    };
    gather(signatures, inner, 1, state);
    gather(cotangents, size, 0, cotangent);
    const Walked walked = words_.choose(group.steps());
    words_.complete_backward(walked, state, cotangent);
    Index start = group.steps();
    for (Index blocks = ceil_div(start, words_.block); blocks > 0; --blocks) {
      const Index count = ceil_div(start, blocks);
      start -= count;
      group.load_steps(dim, start, count, steps);
      std::fill_n(step_gradients, count * dim, V{});
      const BackwardPass<T, decltype(Words::dim), decltype(Words::block)> pass{
          {state, partials, steps, static_cast<int>(count), words_.dim, words_.block},
          cotangent,
          partial_gradients,
          step_gradients};
      words_.walk(pass, walked);
      const auto ends = per_lane<T>([&](int lane) {
        return gradients + dim * (group[lane].first_point + std::min(start + 1, group[lane].steps));
      });
      scatter_lanes(step_gradients, ends, group.sizes(dim, start, count));
    }
  }

 private:
  Words words_;
  Scratch<V> memory_;
};

/// A point ends one step and starts the next: g_p <- g_p - g_(p + 1), with no step before point 0.
/// Returns whether the result is finite.
template <Real T>
bool step_to_point_gradients(int dim, T* gradient, Index steps) {
  std::fill_n(gradient, dim, T(0));
  const Index count = steps * dim;
  const Index whole = count - count % lane_count<T>;
  for (Index i = 0; i < whole; i += lane_count<T>) {
    store_lanes(gradient + i, load_lanes(gradient + i) - load_lanes(gradient + i + dim));
  }
  for (Index i = whole; i < count; ++i) gradient[i] -= gradient[i + dim];
  return all_finite(gradient, count + dim);
}

/// From the cotangent of the product of `count` signatures, in `row`, writes that of each factor.
template <class Words, Real T>
void split_cotangent(const Words& words, const T* factors, Index count, TensorRows<T> cotangents,
                     Index row, T* factor_cotangents) {
  const Index size = words.size;
  const Scratch<T> prefixes = make_scratch<T>(count * size);
  std::copy_n(factors, (count - 1) * size, prefixes.get());
  for (Index i = 1; i + 1 < count; ++i) {
    words.join(&prefixes[(i - 1) * size], &prefixes[i * size], &prefixes[i * size]);
  }
  // Row i holds the cotangent of the prefix that ends with factor i, until that is split.
  T* const whole = &prefixes[(count - 1) * size];
  std::fill_n(factor_cotangents, count * size, T(0));
  cotangents.copy(row, 0, whole);
  for (Index i = count - 1; i > 0; --i) {
    T* const left = factor_cotangents + (i - 1) * size;
    words.join_backward(&prefixes[(i - 1) * size], factors + i * size, whole, left, left + size);
    if (i > 1) {
      std::copy_n(left, size, whole);
      std::fill_n(left, size, T(0));
    }
  }
}

/// Writes the gradients of all points, and returns whether they are finite.
template <Real T, class Words>
bool differentiate_on_lanes(const Words& words, const Paths<T>& paths, TensorRows<T> signatures,
                            TensorRows<T> cotangents, T* gradients, int threads) {
  const Index size = words.size;
  const int dim = words.dim;
  const Plan<T, T> plan(paths, words.joinable());
  using Worker = LaneDifferentiator<T, Words>;
  std::atomic<bool> finite = true;
  const auto finish = [&](Index first_point, Index steps) {
    if (!step_to_point_gradients(dim, gradients + first_point * dim, steps)) finite = false;
  };
  plan.template for_each_group<Worker>(
      plan.whole, 3 * size, threads,
      [&](Worker& worker, auto group) {
        worker.write_step_gradients(group, signatures, cotangents, gradients);
        for (int lane = 0; lane < group.size(); ++lane) {
          if (group[lane].steps > 0) finish(group[lane].first_point, group[lane].steps);
        }
      },
      words);
  if (plan.cuts.empty()) return finite;

  const Scratch<T> pieces = integrate_pieces(words, plan, threads);
  const Scratch<T> piece_cotangents = make_scratch<T>(std::ssize(plan.pieces) * size);
  parallel_for(std::ssize(plan.cuts), plan.threads_for_joins(size, threads), [&](Index i, int) {
    const Cut& cut = plan.cuts[static_cast<std::size_t>(i)];
    split_cotangent(words, &pieces[cut.first * size], cut.count, cotangents, cut.path,
                    &piece_cotangents[cut.first * size]);
  });
  plan.template for_each_group<Worker>(
      plan.pieces, 3 * size, threads,
      [&](Worker& worker, auto group) {
        worker.write_step_gradients(group, {pieces.get(), size}, {piece_cotangents.get(), size},
                                    gradients);
      },
      words);
  for (const Cut& cut : plan.cuts) finish(cut.first_point, cut.steps);
  return finite;
}

/// In dimension 1 and at depth 1 the signature depends on the two end points alone. It and its
/// cotangent are given from level 1 on.
template <Real T>
bool differentiate_closed_form(TensorShape shape, const T* signature, const T* cotangent,
                               T* gradient, Index steps) {
  const auto [dim, depth] = shape;
  std::fill_n(gradient, steps * dim, T(0));
  for (int i = 0; i < dim; ++i) {
    T to_last = cotangent[i];  // level k is x^k / k!, whose derivative is level k - 1
    for (int level = 2; level <= depth; ++level)
      to_last += cotangent[level - 1] * signature[level - 2];
    gradient[i] = -to_last;
    gradient[steps * dim + i] = to_last;
  }
  return all_finite(gradient, dim);
}

}  // namespace sigrep::detail
