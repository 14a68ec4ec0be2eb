#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/core/storage.hpp>
#include <sigrep/data/path.hpp>
#include <sigrep/reservoir/solver.hpp>
#include <string_view>
#include <type_traits>
#include <utility>

namespace sigrep {

namespace detail {

/// `count` values rounded up to whole cache lines, which are whole registers on every target.
template <Real T>
constexpr Index padded_to_lines(Index count) {
  constexpr Index line = 64 / sizeof(T);
  return ceil_div(count, line) * line;
}

/// Whether all values, a whole number of registers, are at most `limit` in size. It compares bits,
/// so a NaN fails under -ffast-math too.
template <Real T>
bool all_within(const T* values, Index count, T limit) {
  using Bits = BitsOf<T>;
  constexpr Bits magnitude = ~Bits{0} >> 1;
  const Bits room = magnitude - std::bit_cast<Bits>(limit);
  Lanes<Bits> carries{};
  for (Index i = 0; i < count; i += lane_count<T>) {
    carries |= (std::bit_cast<Lanes<Bits>>(load_lanes(values + i)) & magnitude) + room;
  }
  return bits_of_any_lane<Bits>(carries) <= magnitude;
}

template <Real T>
[[noreturn]] void fail_diverged(std::string_view path, Index step, T limit) {
  fail<Divergence>(path, ", step ", step, ": the state diverged, past ", limit, "; ",
                   divergence_advice);
}

/// A model may hold at most this many numbers.
inline constexpr double max_model_values = 1 << 30;

/// Throws unless a run-time size is positive, and equals the template argument if that is fixed.
template <int Size>
Index checked_size(const char* name, Index size) {
  require(size >= 1, name, ": expected at least 1, got ", size);
  require(Size == dynamic || size == Size, name, ": expected ", Size, ", got ", size);
  return size;
}

/// Throws if a model with the product of these `sizes` as its number of values is too large.
void require_model_fits(const char* name, auto... sizes) {
  const double values = (1.0 * ... * static_cast<double>(sizes));
  require(values <= max_model_values, name, ": it would hold ", values,
          " numbers, over the limit of 2^30; lower its size");
}

}  // namespace detail

/// The sizes of a reservoir or a sketch, at run time.
struct EncoderShape {
  Index dim = 0;   ///< The channels of a point.
  Index size = 0;  ///< The number of features.
};

/// What reservoirs and sketches share: a path encoder whose state follows a controlled equation.
/// Copies share the drawn matrices, so a copy costs only its state.
///
/// A `Flow` holds those matrices and moves a block of states, one per row, along one step each. Its
/// sizes are run-time values, so that its kernels compile once for all dimensions. Its `Adjoint`
/// is the transpose of that step; see flow_backward.hpp.
template <class Flow, int Dim, int Size>
class FlowEncoder {
  static_assert((Dim >= 1 && Size >= 1) || (Dim == dynamic && Size == dynamic),
                "sigrep: the dimension and the size must both be at least 1, or both dynamic");

 public:
  using Scalar = typename Flow::Scalar;       ///< Of the features.
  static constexpr int dim = Dim;             ///< The channels of a point.
  static constexpr int feature_count = Size;  ///< The size of the state.

  /// Returns to the start state. The next point begins a new path.
  void reset() {
    flow_->start(memory_.data());
    points_ = 0;
  }

  /// Appends a point. It does not allocate, and changes nothing if it throws.
  template <class Derived>
  void push(const Eigen::MatrixBase<Derived>& next) {
    read_point(next, points_, next_);
    if (points_ > 0) {
      step_ = (next_ - last_).cwiseProduct(scales_).template cast<Scalar>();
      const Index width = flow_->width();
      Scalar* trial = memory_.data() + width;
      std::copy_n(memory_.data(), width, trial);
      flow_->advance(1, trial, step_.data(), trial + width);
      if (!detail::all_within(trial, width, flow_->limit())) {
        detail::fail_diverged("stream", points_, flow_->limit());
      }
      std::copy_n(trial, width, memory_.data());
    }
    last_ = next_;
    ++points_;
  }

  /// The same for a braced list, as in `push({t, x})`.
  void push(const Point<double, Dim>& point)
    requires(Dim != dynamic)
  {
    push<Point<double, Dim>>(point);
  }

  /// The state after the points pushed so far.
  Eigen::Map<const Eigen::Matrix<Scalar, Size, 1>> features() const {
    return Eigen::Map<const Eigen::Matrix<Scalar, Size, 1>>(memory_.data(), flow_->feature_count());
  }

  /// The number of channels.
  int channels() const { return static_cast<int>(flow_->dim()); }

  /// The factor on each channel's steps. They start at one.
  const Point<double, Dim>& scales() const { return scales_; }

  /// Sets those factors, usually from `fit_scales`, and resets the stream.
  void set_scales(const Point<double, Dim>& scales) {
    require(scales.size() == channels(), "scales: expected ", channels(), ", got ", scales.size());
    require(all_finite(scales.data(), channels()), "scales: expected finite numbers");
    scales_ = scales;
    reset();
  }

  /// The drawn model, which the batched functions run.
  const Flow& flow() const { return *flow_; }

  /// Lists the stored state (see HasFields). Write to a field only inside `visit`.
  static void visit_fields(auto& self, auto&& visit) {
    using State = Vector<Scalar>;
    const Index size = self.flow_->state_size();
    if constexpr (std::is_const_v<std::remove_reference_t<decltype(self)>>) {
      Flow::visit_fields(*self.flow_, visit);
      const Eigen::Map<const State> state(self.memory_.data(), size);
      visit("state", state);
    } else {
      const auto own = std::make_shared<Flow>(*self.flow_);  // copies keep the old matrices
      Flow::visit_fields(*own, visit);
      own->prepare();
      self.flow_ = own;
      Eigen::Map<State> state(self.memory_.data(), size);
      visit("state", state);
    }
    visit("scales", self.scales_);
    visit("last_point", self.last_);
    visit("points", self.points_);
  }

 protected:
  /// An encoder at the start of `flow`.
  explicit FlowEncoder(Flow flow)
      : flow_(std::make_shared<const Flow>(std::move(flow))),
        memory_(Vector<Scalar>::Zero(2 * flow_->width() + flow_->work_size(1))),
        scales_(Point<double, Dim>::Ones(flow_->dim())),
        last_(Point<double, Dim>::Zero(flow_->dim())),
        next_(last_),
        step_(last_.template cast<Scalar>()) {
    reset();
  }

  /// The whole state, of which `features` is the head.
  const Scalar* state() const { return memory_.data(); }

 private:
  std::shared_ptr<const Flow> flow_;
  Vector<Scalar> memory_;  // the state, a trial state, and the flow's working values
  Point<double, Dim> scales_;
  Point<double, Dim> last_;
  Point<double, Dim> next_;
  Point<Scalar, Dim> step_;
  Index points_ = 0;
};

}  // namespace sigrep
