#pragma once

#include <sigrep/algebra/kernels.hpp>
#include <sigrep/algebra/tables.hpp>
#include <sigrep/signature/rebuild.hpp>

namespace sigrep::detail {

/// In dimension 1 and at depth 1 the signature depends on the two end points alone.
inline bool has_closed_form(TensorShape shape) { return shape.dim == 1 || shape.depth == 1; }

/// False for the fixed shapes with a closed form, which need no walk compiled.
template <class S>
inline constexpr bool may_walk =
    static_extent<decltype(S::dim)> != 1 && static_extent<decltype(S::depth)> != 1;

/// All words up to a depth, as the engines see them. ChosenWords has the same members.
template <Real T, class S>
class TensorWords {
 public:
  /// The levels up to `complete` are wanted in full. Above that only Lyndon words are read.
  template <class Complete>
  TensorWords(S shape, Complete complete)
      : dim(shape.dim),
        size(shape.size),
        block(extent_of<block_steps>(shape.dim, shape.depth)),
        shape_(shape),
        complete_(complete) {
    if constexpr (is_fixed<Complete>) {
      constexpr Index steps = steps_worth_a_rebuild<T>(S().dim, S().depth, Complete());
      rebuild_above_ = steps;
    } else {
      rebuild_above_ = steps_worth_a_rebuild<T>(shape.dim, shape.depth, complete);
    }
  }

  decltype(S::dim) dim;
  decltype(S::size) size;  ///< Of the state.
  decltype(extent_of<block_steps>(dim,
                                  decltype(S::depth){})) block;  ///< The most steps in one walk.

  /// The length of the longest word.
  int height() const { return shape_.depth; }

  /// The words with children lie before this place.
  Index inner_size() const { return shape_.start(shape_.depth); }
  Index partial_count() const { return partials_per_step(dim, height()) * block; }

  /// The faster of the accurate ways to take `steps` steps.
  Walked choose(Index steps) const {
    return steps > rebuild_above_ ? Walked::lyndon_prefixes : Walked::all;
  }

  template <class Pass>
  void walk(const Pass& pass, Walked walked) const {
    walk_tensor(pass, shape_, block, walked);
  }

  /// Fills in the words that the walk left out.
  void complete(Walked walked, Lanes<T>* state) const {
    if (walked != Walked::all) identities().apply(state);
  }
  void complete_backward(Walked walked, const Lanes<T>* state, Lanes<T>* cotangent) const {
    if (walked != Walked::all) identities().apply_backward(state, cotangent);
  }

  /// Chen's identity: out <- a (x) b, where `out` may be `b`.
  bool joinable() const { return true; }
  template <class V>
  void join(const V* a, const V* b, V* out) const {
    join_signatures(shape_, a, b, out);
  }
  void join_backward(const T* a, const T* b, const T* cotangent, T* a_gradient,
                     T* b_gradient) const {
    multiply_backward(shape_, a, b, cotangent, a_gradient, b_gradient);
  }

 private:
  const RebuildTable& identities() const {
    return table_at_run_time<RebuildTable>({dim, complete_});
  }

  S shape_;
  int complete_;
  Index rebuild_above_;
};

}  // namespace sigrep::detail
