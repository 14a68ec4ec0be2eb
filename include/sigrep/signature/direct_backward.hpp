#pragma once

#include <sigrep/algebra/rows.hpp>
#include <sigrep/signature/direct.hpp>

// The backward pass of the plain method, for windows and for one short path.

namespace sigrep::detail {

/// Takes steps off either end of a signature, and carries its cotangent along. `V` is a number, or
/// Lanes with a signature in each.
template <class V, class S>
class Peeler {
  using Step = Buffer<V, static_extent<decltype(S::dim)>>;

 public:
  explicit Peeler(S shape)
      : shape_(shape),
        scaled_(shape.dim),
        gradient_(shape.dim),
        partials_(shape.horner(shape.depth)),
        adjoints_(shape.horner(shape.depth)) {}

  /// `s` is exp(x) (x) rest. It becomes the rest up to level `kept`, and `cotangent` that of the
  /// rest. The gradient of x is added to `x_gradient`.
  template <class Kept>
  void peel_front(Kept kept, V* s, V* cotangent, const V* x, V* x_gradient) {
    prepend_step(shape_, kept, kept, s, s, times(V{} - 1, x).data(), partials_.data());
    // The brackets as the forward rule would see them.
    prepend_step(shape_, shape_.depth, shape_.depth - fixed<1>, s, s, x, partials_.data());
    transpose<true>(s, x, cotangent, x_gradient);
  }

  /// The same where `s` is rest (x) exp(x). All levels are kept.
  void peel_back(V* s, V* cotangent, const V* x, V* x_gradient) {
    append_step(shape_, shape_.depth, s, s, times(V{} - 1, x).data(), partials_.data());
    append_step(shape_, shape_.depth - fixed<1>, s, s, x, partials_.data());
    transpose<false>(s, x, cotangent, x_gradient);
  }

 private:
  /// factor x, until the next call.
  [[gnu::always_inline]] decltype(auto) times(V factor, const V* x) {
    decltype(auto) scaled = local_room(scaled_);
    for (int i = 0; i < shape_.dim; ++i) scaled.data()[i] = factor * x[i];
    return scaled;
  }

  /// Goes through the brackets of a step at the `Front` or the back, from the outermost in.
  template <bool Front>
  [[gnu::always_inline]] void transpose(const V* rest, const V* x, V* cotangent, V* x_gradient) {
    const int dim = shape_.dim;
    std::fill_n(adjoints_.data(), Index{shape_.horner(shape_.depth)}, V{});
    const V* outer = cotangent;
    for_each_index(shape_.depth, [&](auto i) {
      const auto top = shape_.depth - fixed<1> - i;
      const auto count = shape_.start(top + fixed<1>);
      const V share = reciprocal<V>(i + 1);
      const V* const inner = top == 0 ? rest : partials_.data() + shape_.horner(top);
      V* const adjoint = adjoints_.data() + shape_.horner(top);
      auto&& scaled = times(share, x);
      auto&& gradient = local_room(gradient_);
      std::fill_n(gradient.data(), dim, V{});
      if constexpr (Front) {
        for_each_index(top + fixed<1>, [&](auto level) {
          const Index at = shape_.start(level);
          add_outer_backward(shape_.dim, shape_.words(level), scaled.data(), inner + at,
                             outer + shape_.dim * at + 1, gradient.data(), adjoint + at);
        });
      } else {
        add_outer_backward(count, shape_.dim, inner, scaled.data(), outer + 1, adjoint,
                           gradient.data());
      }
      for (int j = 0; j < dim; ++j) x_gradient[j] += share * gradient.data()[j];
      add_scaled(count, cotangent, cotangent, V{} + 1, adjoint);
      outer = adjoint;
    });
  }

  S shape_;
  Step scaled_;
  Step gradient_;
  HornerBuffer<V, S> partials_;
  HornerBuffer<V, S> adjoints_;
};

/// Writes the gradient of each step at the point where the step ends. It peels from the front,
/// where Horner's rule has the longer rows.
template <Real T, class S>
void write_peeled_gradients(S shape, Points<T> path, TensorRows<T> signature,
                            TensorRows<T> cotangent, T* gradients) {
  const int dim = shape.dim;
  Peeler<T, S> peeler(shape);
  Buffer<T, static_extent<decltype(S::dim)>> step(dim);
  TensorBuffer<T, S> rest(shape.size);
  TensorBuffer<T, S> adjoint(shape.size);
  signature.copy(0, 1, rest.data());
  cotangent.copy(0, 0, adjoint.data());
  std::fill_n(gradients, path.count * dim, T(0));
  for (Index end = dim; end < path.count * dim; end += dim) {
    for (int i = 0; i < dim; ++i) step.data()[i] = path.data[end + i] - path.data[end - dim + i];
    peeler.peel_front(shape.depth - fixed<1>, rest.data(), adjoint.data(), step.data(),
                      gradients + end);
  }
}

}  // namespace sigrep::detail
