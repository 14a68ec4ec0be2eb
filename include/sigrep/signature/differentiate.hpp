#pragma once

#include <sigrep/signature/backward_pass.hpp>
#include <sigrep/signature/integrate.hpp>

// The backward engine. It first writes the gradient of each step at the point where the step ends,
// and then turns those into the gradients of the points. Its memory does not depend on the lengths.

namespace sigrep::detail {

/// One thread's memory for the gradients of a group.
template <Real T, int Dim, int Depth>
class LaneDifferentiator {
  using V = Lanes<T>;
  using Layout = BlockLayout<Dim, Depth>;
  static constexpr Index size = tensor_size<Dim, Depth>;
  static constexpr Index below_top = level_start(Dim, Depth);

 public:
  LaneDifferentiator() {
    Layout::template fill_root<T>(partials_);
    std::fill_n(partial_gradients_, Layout::partial_count, V{});
  }

  /// `signatures` and `cotangents` have a row for each segment.
  template <Real Source>
  void write_step_gradients(const Group<T, Source>& group, const T* signatures, const T* cotangents,
                            T* gradients) {
    gather_lanes<T>(group.rows(signatures, size), all_lanes<T>(below_top), below_top, state_);
    gather_lanes<T>(group.rows(cotangents, size), all_lanes<T>(size), size, cotangent_);
    const WordSet words = choose_words<T, Dim, Depth, Depth>(group.steps());
    if constexpr (may_rebuild<T, Dim, Depth, Depth>) {
      if (words == WordSet::lyndon_prefixes) {
        rebuild_table<Dim, Depth>().apply_backward(state_, cotangent_);
      }
    }
    Index start = group.steps();
    for (Index blocks = ceil_div(start, Layout::steps); blocks > 0; --blocks) {
      const Index count = ceil_div(start, blocks);
      start -= count;
      group.template load_steps<Dim>(start, count, steps_);
      std::fill_n(step_gradients_, count * Dim, V{});
      BackwardPass<T, Dim, Depth> pass{{state_, partials_, steps_, static_cast<int>(count)},
                                       cotangent_,
                                       partial_gradients_,
                                       step_gradients_};
      walk<Dim, Depth>(pass, words);
      const auto ends = per_lane<T>([&](int lane) {
        return gradients + Dim * (group[lane].first_point + std::min(start + 1, group[lane].steps));
      });
      scatter_lanes(step_gradients_, ends, group.template sizes<Dim>(start, count));
    }
  }

 private:
  V steps_[Layout::steps * Dim];
  V step_gradients_[Layout::steps * Dim];
  V partials_[Layout::partial_count];
  V partial_gradients_[Layout::partial_count];
  V state_[below_top];
  V cotangent_[size];
};

/// A point ends one step and starts the next: g_p <- g_p - g_(p + 1), with no step before point 0.
/// Returns whether the result is finite.
template <int Dim, Real T>
bool step_to_point_gradients(T* gradient, Index steps) {
  std::fill_n(gradient, Dim, T(0));
  const Index count = steps * Dim;
  const Index whole = count - count % lane_count<T>;
  for (Index i = 0; i < whole; i += lane_count<T>) {
    store_lanes(gradient + i, load_lanes(gradient + i) - load_lanes(gradient + i + Dim));
  }
  for (Index i = whole; i < count; ++i) gradient[i] -= gradient[i + Dim];
  return all_finite(gradient, count + Dim);
}

/// From the cotangent of the product of `count` signatures, writes the cotangent of each factor.
template <int Dim, int Depth, Real T>
void split_cotangent(const T* factors, Index count, const T* cotangent, T* factor_cotangents) {
  constexpr Index size = tensor_size<Dim, Depth>;
  const Scratch<T> prefixes = make_scratch<T>(count * size);
  std::copy_n(factors, (count - 1) * size, prefixes.get());
  for (Index i = 1; i + 1 < count; ++i) {
    prepend_signature<Dim, Depth>(&prefixes[(i - 1) * size], &prefixes[i * size]);
  }
  // Row i holds the cotangent of the prefix that ends with factor i, until that is split.
  T* const whole = &prefixes[(count - 1) * size];
  std::fill_n(factor_cotangents, count * size, T(0));
  std::copy_n(cotangent, size, whole);
  for (Index i = count - 1; i > 0; --i) {
    T* const left = factor_cotangents + (i - 1) * size;
    multiply_backward<Dim, Depth>(&prefixes[(i - 1) * size], factors + i * size, whole, left,
                                  left + size);
    if (i > 1) {
      std::copy_n(left, size, whole);
      std::fill_n(left, size, T(0));
    }
  }
}

/// Writes the gradients of all points, and returns whether they are finite.
template <Real T, int Dim, int Depth>
bool differentiate_on_lanes(const Plan<T, T>& plan, const T* signatures, const T* cotangents,
                            T* gradients, int threads) {
  constexpr Index size = tensor_size<Dim, Depth>;
  using Worker = LaneDifferentiator<T, Dim, Depth>;
  std::atomic<bool> finite = true;
  const auto finish = [&](Index first_point, Index steps) {
    if (!step_to_point_gradients<Dim>(gradients + first_point * Dim, steps)) finite = false;
  };
  plan.template for_each_group<Worker>(
      plan.whole, 3 * size, threads, [&](Worker& worker, auto group) {
        worker.write_step_gradients(group, signatures, cotangents, gradients);
        for (int lane = 0; lane < group.size(); ++lane) {
          if (group[lane].steps > 0) finish(group[lane].first_point, group[lane].steps);
        }
      });
  if (plan.cuts.empty()) return finite;

  const Scratch<T> pieces = integrate_pieces<T, Dim, Depth, Depth>(plan, threads);
  const Scratch<T> piece_cotangents = make_scratch<T>(std::ssize(plan.pieces) * size);
  parallel_for(std::ssize(plan.cuts), plan.threads_for_joins(size, threads), [&](Index i, int) {
    const Cut& cut = plan.cuts[static_cast<std::size_t>(i)];
    split_cotangent<Dim, Depth>(&pieces[cut.first * size], cut.count, cotangents + cut.path * size,
                                &piece_cotangents[cut.first * size]);
  });
  plan.template for_each_group<Worker>(
      plan.pieces, 3 * size, threads, [&](Worker& worker, auto group) {
        worker.write_step_gradients(group, pieces.get(), piece_cotangents.get(), gradients);
      });
  for (const Cut& cut : plan.cuts) finish(cut.first_point, cut.steps);
  return finite;
}

/// In dimension 1 and at depth 1 the signature depends on the two end points alone.
template <int Dim, int Depth, Real T>
bool differentiate_closed_form(const T* signature, const T* cotangent, T* gradient, Index steps) {
  std::fill_n(gradient, steps * Dim, T(0));
  for (int i = 0; i < Dim; ++i) {
    T to_last = 0;  // level k is x^k / k!, whose derivative is level k - 1
    for (int level = 1; level <= Depth; ++level)
      to_last += cotangent[level + i] * signature[level - 1];
    gradient[i] = -to_last;
    gradient[steps * Dim + i] = to_last;
  }
  return all_finite(gradient, Dim);
}

}  // namespace sigrep::detail
