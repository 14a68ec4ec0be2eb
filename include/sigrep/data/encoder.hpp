#pragma once

#include <concepts>
#include <sigrep/data/path.hpp>

namespace sigrep {

/// Reads a path point by point, and summarises it in `feature_count` numbers.
///
/// - `reset()` forgets the path. The next point pushed is the start of a new one.
/// - `push(point)` takes `dim` channels. It does not allocate, and if it throws nothing changes.
/// - `features()` is an Eigen column vector of `Scalar`, valid until the next call.
///
/// If `dim` is dynamic, `channels()` gives it. If `feature_count` is, `features()` has the size.
/// A copy is an independent encoder with the same settings and state.
template <class E>
concept PathEncoder = std::copyable<E> && Real<typename E::Scalar> &&
                      requires(E encoder, const Point<double, E::dim>& point) {
                        { E::feature_count } -> std::convertible_to<int>;
                        encoder.reset();
                        encoder.push(point);
                        { encoder.features()[0] } -> std::convertible_to<typename E::Scalar>;
                      };

}  // namespace sigrep
