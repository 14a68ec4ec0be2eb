#pragma once

#include <sigrep/signature/direct.hpp>

// The backward pass of the plain method, for windows and for one short path.

namespace sigrep::detail {

/// Takes steps off either end of a signature, and carries its cotangent along.
template <Real T, class S>
class Peeler {
  using Step = Buffer<T, static_extent<decltype(S::dim)>>;

 public:
  explicit Peeler(S shape)
      : shape_(shape),
        x_(shape.dim),
        scaled_(shape.dim),
        gradient_(shape.dim),
        partials_(shape.horner(shape.depth)),
        adjoints_(shape.horner(shape.depth)) {}

  /// Writes the gradient of each step at the point where the step ends. It peels from the front,
  /// where Horner's rule has the longer rows.
  void write_step_gradients(Points<T> path, const T* signature, const T* cotangent, T* gradients) {
    const int dim = shape_.dim;
    TensorBuffer<T, S> rest(shape_.size);
    TensorBuffer<T, S> adjoint(shape_.size);
    std::copy_n(signature, Index{shape_.size}, rest.data());
    std::copy_n(cotangent, Index{shape_.size}, adjoint.data());
    std::fill_n(gradients, path.count * dim, T(0));
    for (Index point = 1; point < path.count; ++point) {
      peel_front(shape_.depth - fixed<1>, rest.data(), adjoint.data(),
                 path.data + (point - 1) * dim, gradients + point * dim);
    }
  }

  /// `s` is exp(x) (x) rest, for the step x from `points[0]`. It becomes the rest up to level
  /// `kept`, and `cotangent` that of the rest. The gradient of x is added to `x_gradient`.
  template <class Kept, Real Source>
  void peel_front(Kept kept, T* s, T* cotangent, const Source* points, Source* x_gradient) {
    auto&& x = local_room(x_);
    load_step(points, x.data(), -1);
    prepend_step(shape_, kept, kept, s, s, x.data(), partials_.data());
    load_step(points, x.data(), 1);
    // The brackets as the forward rule would see them.
    prepend_step(shape_, shape_.depth, shape_.depth - fixed<1>, s, s, x.data(), partials_.data());
    transpose<true>(s, x.data(), cotangent, x_gradient);
  }

  /// The same where `s` is rest (x) exp(x). All levels are kept.
  template <Real Source>
  void peel_back(T* s, T* cotangent, const Source* points, Source* x_gradient) {
    auto&& x = local_room(x_);
    load_step(points, x.data(), -1);
    append_step(shape_, shape_.depth, s, s, x.data(), partials_.data());
    load_step(points, x.data(), 1);
    append_step(shape_, shape_.depth - fixed<1>, s, s, x.data(), partials_.data());
    transpose<false>(s, x.data(), cotangent, x_gradient);
  }

 private:
  template <Real Source>
  void load_step(const Source* points, T* x, T sign) const {
    const int dim = shape_.dim;
    for (int i = 0; i < dim; ++i) x[i] = sign * (static_cast<T>(points[dim + i]) - points[i]);
  }

  /// Goes through the brackets of a step at the `Front` or the back, from the outermost in.
  template <bool Front, Real Source>
  [[gnu::always_inline]] void transpose(const T* rest, const T* x, T* cotangent,
                                        Source* x_gradient) {
    const int dim = shape_.dim;
    std::fill_n(adjoints_.data(), Index{shape_.horner(shape_.depth)}, T(0));
    const T* outer = cotangent;
    for_each_index(shape_.depth, [&](auto i) {
      const auto top = shape_.depth - fixed<1> - i;
      const auto count = shape_.start(top + fixed<1>);
      const T share = T(1) / T(i + 1);
      const T* const inner = top == 0 ? rest : partials_.data() + shape_.horner(top);
      T* const adjoint = adjoints_.data() + shape_.horner(top);
      auto&& scaled = local_room(scaled_);
      auto&& gradient = local_room(gradient_);
      for (int j = 0; j < dim; ++j) scaled.data()[j] = share * x[j];
      std::fill_n(gradient.data(), dim, T(0));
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
      for (int j = 0; j < dim; ++j)
        x_gradient[j] += static_cast<Source>(share * gradient.data()[j]);
      add_scaled(count, cotangent, cotangent, T(1), adjoint);
      outer = adjoint;
    });
  }

  S shape_;
  Step x_;
  Step scaled_;
  Step gradient_;
  HornerBuffer<T, S> partials_;
  HornerBuffer<T, S> adjoints_;
};

}  // namespace sigrep::detail
