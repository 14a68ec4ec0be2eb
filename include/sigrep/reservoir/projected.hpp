#pragma once

#include <cmath>
#include <cstdint>
#include <sigrep/reservoir/flow_encoder.hpp>
#include <sigrep/reservoir/jl.hpp>
#include <sigrep/reservoir/solver.hpp>
#include <sigrep/signature/stream.hpp>

namespace sigrep {

/// How a random projection of the signature is drawn.
struct ProjectionOptions {
  std::uint64_t seed = 0;  ///< Draws the map.
};

/// f(S): the truncated signature, level 0 included, under a JL map to R^Size. It is a PathEncoder.
/// It shrinks the readout, but costs more than the signature itself.
template <Real T, int Dim = dynamic, int Depth = dynamic, int Size = dynamic>
class ProjectedSignature {
  static_assert((Dim == dynamic) == (Size == dynamic),
                "sigrep: the dimension and the size are both fixed or both dynamic");

 public:
  using Scalar = T;                           ///< Of the results.
  static constexpr int dim = Dim;             ///< The channels of a point.
  static constexpr int depth = Depth;         ///< The last level of the signature.
  static constexpr int feature_count = Size;  ///< The size of the projection.

  /// Draws f.
  explicit ProjectedSignature(const ProjectionOptions& options = {})
    requires(Dim != dynamic)
      : map_(tensor_size<Dim, Depth>, Size, options.seed), features_(Vector<T>::Zero(Size)) {}

  /// The same for sizes that are given at run time.
  ProjectedSignature(EncoderShape shape, int last_level, const ProjectionOptions& options = {})
      : map_(checked_inputs(shape, last_level), shape.size, options.seed),
        stream_({static_cast<int>(shape.dim), last_level}),
        features_(Vector<T>::Zero(shape.size)) {}

  /// The number of channels.
  int channels() const { return stream_.channels(); }

  /// The shape of the signature.
  TensorShape shape() const { return stream_.value().shape(); }

  /// Forgets the path.
  void reset() { stream_.reset(); }

  /// Appends a point. It does not allocate, and changes nothing if it throws.
  template <class Derived>
  void push(const Eigen::MatrixBase<Derived>& point) {
    stream_.push(point);
  }

  /// Projects the signature so far, without allocating.
  const Vector<T>& features() {
    features_.noalias() = map_.matrix() * stream_.value().coeffs();
    return features_;
  }

  /// The map f.
  const JlMap<T>& map() const { return map_; }

  /// Lists the stored state (see HasFields).
  static void visit_fields(auto& self, auto&& visit) {
    visit("map", self.map_);
    visit("signature", self.stream_);
  }

 private:
  static Index checked_inputs(EncoderShape shape, int last_level) {
    const Index inputs = signature_size({detail::checked_channels<Dim>(shape.dim), last_level});
    detail::require_model_fits("projection", inputs,
                               detail::checked_size<Size>("size", shape.size));
    return inputs;
  }

  JlMap<T> map_;
  SignatureStream<T, Dim, Depth> stream_;
  Vector<T> features_;
};

/// x e_i, summed against du: appends a letter to each word of the coefficients `x`, and drops the
/// words that grow past the last level.
template <int Dim>
Vector<double> append_letters(const Eigen::Ref<const Vector<double>>& x,
                              const Point<double, Dim>& du) {
  require(x.size() >= 1 && (x.size() - 1) % Dim == 0, "append_letters: ", x.size(),
          " coefficients are no tensor over ", Dim, " letters");
  Vector<double> result = Vector<double>::Zero(x.size());
  for (Index word = 0; Dim * word + 1 < x.size(); ++word)
    result.segment<Dim>(Dim * word + 1) = x[word] * du;
  return result;
}

/// Solves the r-Sig equation of Cuchiero, Gonon, Grigoryeva, Ortega and Teichmann,
///
///     dX = sum_i (c f(f*(X) e_i) + (1 - c) f(S_t e_i)) du^i,  c = 1 / sqrt(n),
///
/// for a map f on the n coefficients up to level `Depth`. Returns X at each point, from `start`.
/// The true signature S drives it, so it is a reference object, and no way to save time.
template <int Depth, class Control>
RowMatrix<double> solve_jl_rsig(const JlMap<double>& f, const Eigen::MatrixBase<Control>& path,
                                const Vector<double>& start,
                                const CdeSolver& solver = {CdeMethod::rk4}) {
  check_path_type<Control>();
  constexpr int dim = Control::ColsAtCompileTime;
  constexpr Index n = tensor_size<dim, Depth>;
  const Index k = f.matrix().rows();
  require(f.matrix().cols() == n, "JL map: expected one on ", n, " coefficients, got ",
          f.matrix().cols());
  require(start.size() == k, "start: expected ", k, " entries, got ", start.size());
  const double c = 1 / std::sqrt(static_cast<double>(n));
  const auto fields = [&](const Vector<double>& both, const Point<double, dim>& du) {  // on (S, X)
    Vector<double> change(n + k);
    change << append_letters(both.head(n), du),
        f(append_letters(c * f.adjoint(both.tail(k)) + (1 - c) * both.head(n), du));
    return change;
  };
  Vector<double> both(n + k);
  both << Vector<double>::Unit(n, 0), start;
  return solve_cde(fields, both, path, solver).rightCols(k);
}

/// The same from X_0 = f(1).
template <int Depth, class Control>
RowMatrix<double> solve_jl_rsig(const JlMap<double>& f, const Eigen::MatrixBase<Control>& path) {
  return solve_jl_rsig<Depth>(f, path, f.matrix().col(0));
}

}  // namespace sigrep
