#pragma once

#include <algorithm>
#include <numeric>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/learn/product.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace sigrep {

/// Which targets are known: a row per sample, a column per output. Empty means all.
using TargetMask = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

namespace detail {

/// A matrix of samples, read in place if it is in C order.
template <class T>
using SampleView = Eigen::Ref<const RowMatrix<T>>;

/// Throws at the first NaN or infinity that `observed` does not hide.
template <Real T>
void require_finite_samples(const SampleView<T>& samples, std::string_view name,
                            const TargetMask& observed = {}) {
  for (Index row = 0; row < samples.rows(); ++row) {
    if (all_finite(samples.row(row).data(), samples.cols())) continue;
    for (Index col = 0; col < samples.cols(); ++col) {
      require(is_finite(samples(row, col)) || (observed.size() > 0 && !observed(row, col)), name,
              ", row ", row, ", column ", col, ": expected a finite number, got ",
              samples(row, col));
    }
  }
}

template <Real T>
void check_targets(const RowMatrix<T>& targets, const TargetMask& observed) {
  require(observed.size() == 0 ||
              (observed.rows() == targets.rows() && observed.cols() == targets.cols()),
          "observed: expected the targets' shape (", targets.rows(), ", ", targets.cols(),
          "), got (", observed.rows(), ", ", observed.cols(), ")");
  require_finite_samples<T>(targets, "targets", observed);
}

template <Real F, Real T>
void check_samples(const SampleView<F>& features, const RowMatrix<T>& targets,
                   const TargetMask& observed) {
  require(targets.rows() == features.rows(), "targets: expected a row for each of the ",
          features.rows(), " rows of features, got ", targets.rows());
  require_finite_samples<F>(features, "features");
  check_targets(targets, observed);
}

/// The count, mean and centred scatter of rows (features, targets). Without rows they are empty.
/// Raw sums would cancel where a mean is large beside the spread.
template <Real T>
struct Moments {
  T count = 0;
  Vector<T> mean{};
  RowMatrix<T> scatter{};

  /// Chan's formula for pooling two samples.
  void merge(const Moments& other) {
    if (other.count == 0) return;
    if (count == 0) return void(*this = other);
    const Vector<T> gap = other.mean - mean;
    const T share = other.count / (count + other.count);
    scatter += other.scatter + (count * share * gap).lazyProduct(gap.transpose());
    mean += share * gap;
    count += other.count;
  }

  template <Real F>
  void add(const SampleView<F>& features, const SampleView<T>& targets, std::span<const Index> rows,
           int threads) {
    constexpr std::size_t chunk = 480;
    const Index size = features.cols() + targets.cols();
    Moments added{static_cast<T>(rows.size()), Vector<T>::Zero(size),
                  RowMatrix<T>::Zero(size, size)};
    const auto read = [&](Index row, auto&& to) {
      to.head(features.cols()) = features.row(row).template cast<T>();
      to.tail(targets.cols()) = targets.row(row);
    };
    Vector<T> origin(size), sample(size);  // a constant column then has exactly no spread
    read(rows[0], origin);
    for (const Index row : rows) {
      read(row, sample);
      added.mean += sample - origin;
    }
    added.mean = origin + added.mean / added.count;

    RowMatrix<T> centred;
    for (std::size_t first = 0; first < rows.size(); first += chunk) {
      centred.resize(static_cast<Index>(std::min(chunk, rows.size() - first)), size);
      for (Index i = 0; i < centred.rows(); ++i) {
        read(rows[first + static_cast<std::size_t>(i)], sample);
        centred.row(i) = sample - added.mean;
      }
      add_product(added.scatter, centred.transpose(), centred, threads, true);
    }
    mirror_lower(added.scatter);
    if (!all_finite(added.scatter.data(), added.scatter.size())) {
      fail<Divergence>("ridge: the squares of the features or targets overflow; scale them down");
    }
    merge(added);
  }
};

}  // namespace detail

/// All that a ridge regression needs of its data, in memory that does not grow with the samples:
/// (features + outputs)^2 numbers, and (features + 1)^2 more for each output of partly masked rows.
/// `T` is the scalar of the sums; the samples may be float or double.
template <Real T = double>
class RidgeAccumulator {
 public:
  /// An accumulator without samples.
  RidgeAccumulator(Index features, Index outputs) : features_(features), outputs_(outputs) {
    require(features >= 1 && outputs >= 1,
            "ridge: expected at least one feature and one output, got ", features, " and ",
            outputs);
    parts_.resize(static_cast<std::size_t>(outputs + 1));
  }

  /// Adds samples, one per row; some hundreds at a time are fastest.
  /// Masked targets may hold anything.
  template <class Features, class Targets>
  void add(const Eigen::MatrixBase<Features>& features, const Eigen::MatrixBase<Targets>& targets,
           const TargetMask& observed = {}, Execution execution = {}) {
    using F = typename Features::Scalar;
    require(features.cols() == features_ && targets.cols() == outputs_, "ridge: expected ",
            features_, " features and ", outputs_, " outputs, got ", features.cols(), " and ",
            targets.cols());
    const detail::SampleView<F> x = features;
    const RowMatrix<T> y = targets.template cast<T>();
    detail::check_samples<F>(x, y, observed);
    std::vector<Index> rows(static_cast<std::size_t>(x.rows()));
    std::iota(rows.begin(), rows.end(), Index{0});
    add_rows<F>(x, y, observed, rows, execution.threads);
  }

  /// Adds the samples of another accumulator, such as that of another thread or machine.
  void merge(const RidgeAccumulator& other) {
    require(other.features_ == features_ && other.outputs_ == outputs_,
            "ridge: cannot join accumulators of (", features_, ", ", outputs_, ") and (",
            other.features_, ", ", other.outputs_, ") features and outputs");
    for (std::size_t part = 0; part < parts_.size(); ++part) parts_[part].merge(other.parts_[part]);
  }

  /// The state as one array, to send or to store. Its length depends on the masks seen.
  std::vector<T> packed() const {
    std::vector<T> values;
    for (const auto& [count, mean, scatter] : parts_) {
      values.push_back(count);
      values.insert(values.end(), mean.data(), mean.data() + mean.size());
      values.insert(values.end(), scatter.data(), scatter.data() + scatter.size());
    }
    return values;
  }

  /// Merges the `packed` state of an accumulator of the same shape.
  void merge_packed(std::span<const T> values) {
    RidgeAccumulator other(features_, outputs_);
    const auto take = [&](Index count) {
      require(count <= std::ssize(values), "ridge: the packed state is too short for this shape");
      return std::exchange(values, values.subspan(static_cast<std::size_t>(count))).data();
    };
    require(all_finite(values.data(), std::ssize(values)), "ridge: the packed state is not finite");
    for (auto& part : other.parts_) {
      part.count = *take(1);
      if (part.count == 0) continue;
      const Index size = features_ + (&part == &other.parts_.back() ? outputs_ : 1);
      part.mean = Eigen::Map<const Vector<T>>(take(size), size);
      part.scatter = Eigen::Map<const RowMatrix<T>>(take(size * size), size, size);
    }
    require(values.empty(), "ridge: the packed state is too long for this shape");
    merge(other);
  }

  /// The number of features.
  Index features() const { return features_; }

  /// The number of outputs.
  Index outputs() const { return outputs_; }

  /// For the fit: adds chosen rows of samples that are already checked.
  template <Real F>
  void add_rows(const detail::SampleView<F>& x, const RowMatrix<T>& y, const TargetMask& observed,
                std::span<const Index> rows, int threads) {
    std::vector<std::vector<Index>> chosen(parts_.size());
    for (const Index row : rows) {
      const bool whole = observed.size() == 0 || observed.row(row).all();
      if (whole) chosen.back().push_back(row);
      for (Index output = 0; !whole && output < outputs_; ++output) {
        if (observed(row, output)) chosen[static_cast<std::size_t>(output)].push_back(row);
      }
    }
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (chosen[part].empty()) continue;
      const auto output = static_cast<Index>(part);
      const auto columns = output == outputs_ ? y.middleCols(0, outputs_) : y.middleCols(output, 1);
      parts_[part].template add<F>(x, columns, chosen[part], threads);
    }
  }

  /// For the fit: whether some rows had only part of their targets, so that outputs differ in rows.
  bool masked() const {
    return std::any_of(parts_.begin(), parts_.end() - 1,
                       [](const auto& part) { return part.count > 0; });
  }

  /// For the fit: the moments of the rows that have all their targets.
  const detail::Moments<T>& whole() const { return parts_.back(); }

  /// For the fit: the moments of the features and one output, over the rows that have it.
  detail::Moments<T> moments_of(Index output) const {
    detail::Moments<T> moments;
    if (whole().count > 0) {
      auto kept = Vector<Index>::LinSpaced(features_ + 1, 0, features_).eval();
      kept[features_] += output;
      moments = {whole().count, whole().mean(kept), whole().scatter(kept, kept)};
    }
    moments.merge(parts_[static_cast<std::size_t>(output)]);
    return moments;
  }

 private:
  Index features_, outputs_;
  std::vector<detail::Moments<T>> parts_;  // partly masked rows by output, and then whole rows
};

}  // namespace sigrep
