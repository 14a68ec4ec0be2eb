#pragma once

#include <sigrep/signature/direct.hpp>

// The backward pass of the plain method, for one short path, which would fill only one lane.

namespace sigrep::detail {

/// Peels the steps off a signature from the front, where Horner's rule has the longer rows.
template <Real T, int Dim, int Depth>
class Peeler {
  static constexpr int size = tensor_size<Dim, Depth>;
  static constexpr int below_top = level_start(Dim, Depth);
  static constexpr int partial_count = horner_start(Dim, Depth);
  using Step = Eigen::Array<T, Dim, 1>;

 public:
  /// Writes the gradient of each step at the point where the step ends.
  void write_step_gradients(PathView<T, Dim> path, const T* signature, const T* cotangent,
                            T* gradients) {
    std::copy_n(signature, below_top, rest_.data());
    std::copy_n(cotangent, size, cotangent_.data());
    for (Index point = 1; point < path.rows(); ++point) {
      const Step x = path.row(point) - path.row(point - 1);
      const Step back = -x;
      prepend_step<Dim, Depth - 1>(rest_.data(), rest_.data(), back.data(), partials_.data());
      // The brackets of exp(x) (x) rest, as the forward rule would see them.
      prepend_step<Dim, Depth, Depth - 1>(rest_.data(), rest_.data(), x.data(), partials_.data());
      Step::Map(gradients + point * Dim) = transpose_step(x);
    }
  }

 private:
  /// Turns the cotangent of exp(x) (x) rest into that of the rest, and returns that of x.
  Step transpose_step(const Step& x) {
    Step x_gradient = Step::Zero();
    adjoints_.setZero();
    const T* outer = cotangent_.data();
    unroll<Depth>([&](auto i) {
      constexpr int top = Depth - 1 - i;
      constexpr T share = T(1) / T(Depth - top);
      const T* const inner = top == 0 ? rest_.data() : partials_.data() + horner_start(Dim, top);
      T* const adjoint = adjoints_.data() + horner_start(Dim, top);
      const Step scaled = share * x;
      Step gradient = Step::Zero();
      unroll<top + 1>([&](auto level) {
        constexpr Index at = level_start(Dim, level);
        add_outer_backward<Dim, level_size(Dim, level)>(
            scaled.data(), inner + at, outer + Dim * at + 1, gradient.data(), adjoint + at);
      });
      x_gradient += share * gradient;
      add_scaled<level_start(Dim, top + 1)>(cotangent_.data(), cotangent_.data(), T(1), adjoint);
      outer = adjoint;
    });
    return x_gradient;
  }

  SizedVector<T, below_top> rest_ = zero_vector<T, below_top>();  // the steps still to come
  SizedVector<T, size> cotangent_ = zero_vector<T, size>();
  SizedVector<T, partial_count> partials_ = zero_vector<T, partial_count>();
  SizedVector<T, partial_count> adjoints_ = zero_vector<T, partial_count>();
};

}  // namespace sigrep::detail
