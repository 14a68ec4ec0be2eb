#pragma once

#include <sigrep/algebra/lie.hpp>
#include <sigrep/signature/stream.hpp>

namespace sigrep {

/// The log-signature of a path that arrives point by point. It models PathEncoder.
/// A push costs what it does in a SignatureStream; the logarithm is taken when it is read.
template <Real T, int Dim, int Depth, Basis B>
class LogSignatureStream {
  using Output = detail::LogOutput<T, detail::Shape<Dim, Depth>>;

 public:
  using Scalar = T;                    ///< Of the results.
  static constexpr int dim = Dim;      ///< The channels of a point.
  static constexpr int depth = Depth;  ///< The last level of the signature.
  static constexpr int feature_count =
      log_signature_size<Dim, Depth>;  ///< One for each Lyndon word.

  /// Builds the basis now, so that no later call allocates.
  LogSignatureStream()
    requires(Dim != dynamic)
      : LogSignatureStream(TensorShape{Dim, Depth}) {}

  /// The same for a run-time shape.
  explicit LogSignatureStream(TensorShape shape)
      : stream_(shape),
        value_(shape),
        output_(kernel_shape(value_), B),
        scratch_(output_.scratch_size()) {}

  ///@{
  /// As in SignatureStream.
  void reset() { stream_.reset(); }
  template <class Derived>
  void push(const Eigen::MatrixBase<Derived>& point) {
    stream_.push(point);
  }
  void push(const Point<double, Dim>& point)
    requires(Dim != dynamic)
  {
    stream_.push(point);
  }
  int channels() const { return stream_.channels(); }
  Index points() const { return stream_.points(); }
  ///@}

  /// The log-signature so far.
  const LogSignature<T, Dim, Depth, B>& value() {
    if (!detail::store_row(output_, stream_.value().data(), value_.data(), scratch_.data())) {
      fail<Divergence>("point ", points() - 1, ": ", detail::overflow_advice);
    }
    return value_;
  }

  /// Its coordinates.
  const auto& features() { return value().coeffs(); }

  /// The stored state, for `io`.
  static void visit_fields(auto& self, auto&& visit) {
    const Basis basis = B;
    visit("basis", basis);
    visit("signature", self.stream_);
  }

 private:
  SignatureStream<T, Dim, Depth> stream_;
  LogSignature<T, Dim, Depth, B> value_;
  Output output_;
  detail::Buffer<T> scratch_;
};

}  // namespace sigrep
