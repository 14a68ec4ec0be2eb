#pragma once

#include <sigrep/signature/overflow.hpp>
#include <sigrep/signature/word_set.hpp>

namespace sigrep {

/// The coefficients of chosen words for a path that arrives point by point. It models PathEncoder,
/// and accumulates in double. Name `Dim` and `Count` where a model needs them at compile time.
template <Real T, int Dim = dynamic, int Count = dynamic>
class WordStream {
  static_assert((Dim == dynamic) == (Count == dynamic),
                "sigrep: name both the dimension and the number of words, or neither");

 public:
  using Scalar = T;                            ///< Of the results.
  static constexpr int dim = Dim;              ///< The channels of a point.
  static constexpr int feature_count = Count;  ///< The number of words.

  /// An empty stream.
  explicit WordStream(WordSet words)
      : words_(std::move(words)),
        state_(words_.tree().size()),
        trial_(Vector<double>::Unit(state_.size(), 0)),
        features_(words_.size()),
        last_(Point<double, Dim>::Zero(detail::checked_channels<Dim>(words_.dim()))),
        next_(last_) {
    require(Count == dynamic || Count == words_.size(), "words: expected ", Count, ", got ",
            words_.size());
    const detail::WordTree& tree = words_.tree();
    starts_.push_back(0);
    for (int node = 0; node < tree.size(); ++node)
      starts_.push_back(starts_.back() + tree[node].height);
    partials_.resize(starts_.back());
    for (int m = 1; m <= tree[0].height; ++m) partials_[m - 1] = 1.0 / m;
    reset();
  }

  /// Forgets the path.
  void reset() {
    state_.setUnit(0);
    last_.setZero();
    points_ = 0;
    publish(state_);
  }

  /// As in SignatureStream: it does not allocate, and changes nothing if it throws.
  template <class Derived>
  void push(const Eigen::MatrixBase<Derived>& point) {
    read_point(point, points_, next_);
    if (points_ > 0) move_to_next();
    last_ = next_;
    ++points_;
  }

  /// The same for a braced list, as in `push({t, x})`.
  void push(const Point<double, Dim>& point)
    requires(Dim != dynamic)
  {
    push<Point<double, Dim>>(point);
  }

  /// The coefficient of each word.
  const Vector<T>& features() const { return features_; }

  /// The words.
  const WordSet& words() const { return words_; }

  /// The number of points pushed.
  Index points() const { return points_; }

  /// The number of channels.
  int channels() const { return words_.dim(); }

  /// The stored state, for `io`. The words are not stored: load into a stream of the same ones.
  static void visit_fields(auto& self, auto&& visit) {
    visit("state", self.state_);
    visit("features", self.features_);
    visit("last", self.last_);
    visit("points", self.points_);
  }

 private:
  /// The rule of walk.hpp for one step. Parents come before their children.
  void move_to_next() {
    const detail::WordTree& tree = words_.tree();
    const double* const shares = partials_.data();  // the root's partials are 1 / m
    for (int node = 1; node < tree.size(); ++node) {
      const double step = next_[tree[node].letter] - last_[tree[node].letter];
      const double* const above = partials_.data() + starts_.data()[tree[node].parent];
      double* const own = partials_.data() + starts_.data()[node];
      for (int m = 0; m < tree[node].height; ++m) {
        own[m] = (state_[node] + above[m + 1] * step) * shares[m];
      }
      trial_[node] = state_[node] + above[0] * step;
    }
    publish(trial_);
    if (!all_finite(trial_.data(), trial_.size()) || !all_finite(features_.data(), words_.size())) {
      publish(state_);
      next_ -= last_;
      detail::fail_overflow("", points_, next_.data(), channels());
    }
    state_.swap(trial_);
  }

  void publish(const Vector<double>& state) {
    T* feature = features_.data();
    for (const int place : words_.tree().places()) *feature++ = static_cast<T>(state[place]);
  }

  WordSet words_;
  Vector<double> state_;
  Vector<double> trial_;
  Vector<double> partials_;
  std::vector<Index> starts_;  // of each node's partials
  Vector<T> features_;
  Point<double, Dim> last_;
  Point<double, Dim> next_;
  Index points_ = 0;
};

}  // namespace sigrep
