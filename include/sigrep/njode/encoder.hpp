#pragma once

#include <memory>
#include <sigrep/core/fields.hpp>
#include <sigrep/data/encoder.hpp>

namespace sigrep {

/// In place of a PathEncoder: the model reads no features of the path.
struct NoEncoder {
  static constexpr int feature_count = 0;  ///< There are no features.

  /// There is no state.
  static void visit_fields(auto& /*self*/, auto&& /*visit*/) {}
};

namespace detail {

/// An encoder behind one virtual call per observation. Training and prediction are then compiled
/// once per scalar, however many models a program has.
template <Real T>
class AnyEncoder {
 public:
  virtual ~AnyEncoder() = default;
  virtual std::unique_ptr<AnyEncoder> clone() const = 0;

  /// Pushes `point`, as the first of a new path if `restart`, and writes the features.
  virtual void encode(bool restart, const double* point, T* features) = 0;
};

template <Real T, class Encoder>
struct EncoderAdapter final : AnyEncoder<T> {
  Encoder encoder;

  explicit EncoderAdapter(Encoder wrapped) : encoder(std::move(wrapped)) {}

  std::unique_ptr<AnyEncoder<T>> clone() const override {
    return std::make_unique<EncoderAdapter>(encoder);
  }

  Index feature_count() const {
    if constexpr (requires { encoder.feature_count(); }) {
      return encoder.feature_count();
    } else {
      return Encoder::feature_count;
    }
  }

  void encode([[maybe_unused]] bool restart, [[maybe_unused]] const double* point,
              [[maybe_unused]] T* features) override {
    if constexpr (requires { encoder.encode(restart, point, features); }) {
      encoder.encode(restart, point, features);  // one whose size is chosen at run time
    } else if constexpr (PathEncoder<Encoder>) {
      if (restart) encoder.reset();
      encoder.push(Point<double, Encoder::dim>(Point<double, Encoder::dim>::Map(point)));
      Vector<T>::Map(features, Encoder::feature_count) = encoder.features().template cast<T>();
    }
  }
};

}  // namespace detail

}  // namespace sigrep
