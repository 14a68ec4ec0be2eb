#pragma once

#include <cmath>
#include <sigrep/kernel/fit_scale.hpp>
#include <sigrep/kernel/gram.hpp>
#include <sigrep/learn/ridge_classifier.hpp>

namespace sigrep {

/// Turns paths into their kernels with the training paths, of which it keeps a copy.
template <Real T = double>
class KernelFeatures {
 public:
  /// An empty one to load into. A file does not hold the static kernel, so give the one it was
  /// fitted with; another is refused when the model is used.
  explicit KernelFeatures(const AnyKernel<T>& kernel = {}) : kernel_(kernel) {}

  /// An unset scale is fitted to the paths, with a `mean_square` of 8.
  template <PathBatch Xs>
    requires std::same_as<BatchScalar<Xs>, T>
  KernelFeatures(const Xs& xs, const KernelOptions& options, const AnyKernel<T>& kernel = {})
      : kernel_(kernel),
        offsets_(point_offsets(xs)),
        tolerance_(detail::tolerance_of<T>(options)),
        normalise_(options.normalise),
        depth_(kernel.depth()) {
    const auto x = detail::named(xs, "xs");
    scale_ = detail::with_scale(options, x, kernel, 8).scale.factors(x.paths.dim());
    points_.resize(x.paths.points(), x.paths.dim());
    for (Index path = 0; path < x.paths.size(); ++path) {
      std::copy_n(x.paths[path].data, x.paths[path].count * points_.cols(),
                  points_.data() + offsets_[path] * points_.cols());
    }
    probe_ = probe();
  }

  /// A row for each path, and a column for each training path.
  template <PathBatch Xs>
    requires std::same_as<BatchScalar<Xs>, T>
  RowMatrix<T> operator()(const Xs& xs, Execution execution = {}) const {
    const auto training = training_paths();
    require(depth_ == kernel_.depth() && std::abs(probe() - probe_) < 1e-3 * std::abs(probe_),
            "kernel: the model was fitted with another static kernel or depth");
    return detail::gram_of(detail::named(xs, "xs"), training, options(execution), kernel_);
  }

  /// The Gram matrix of the training paths.
  RowMatrix<T> gram(Execution execution = {}) const {
    const auto training = training_paths();
    return detail::gram_of(training, training, options(execution), kernel_);
  }

  /// The factors of the channels, as given or fitted.
  const Vector<double>& scale() const { return scale_; }

  /// Lists the stored state (see HasFields).
  static void visit_fields(auto& self, auto&& visit) {
    visit("points", self.points_);
    visit("offsets", self.offsets_);
    visit("scale", self.scale_);
    visit("tolerance", self.tolerance_);
    visit("normalise", self.normalise_);
    visit("depth", self.depth_);
    visit("probe", self.probe_);
  }

 private:
  KernelOptions options(Execution execution) const {
    return {tolerance_, scale_, normalise_, execution.threads};
  }

  detail::NamedPaths<T> training_paths() const {
    require(points_.cols() > 0 && offsets_.size() > 0, "kernel model: it has not been fitted");
    require(offsets_[0] == 0 && offsets_[offsets_.size() - 1] == points_.rows() &&
                std::is_sorted(offsets_.begin(), offsets_.end()),
            "kernel model: its offsets do not match its points");
    detail::NamedPaths<T> training{detail::Paths<T>(static_cast<int>(points_.cols())), "training"};
    for (Index path = 0; path + 1 < offsets_.size(); ++path) {
      training.paths.add(
          {points_.data() + offsets_[path] * points_.cols(), offsets_[path + 1] - offsets_[path]});
    }
    return training;
  }

  /// The kernel of a fixed line with itself, which tells the static kernels apart.
  double probe() const {
    Path<T> line = Path<T>::Zero(2, points_.cols());
    line(1, 0) = T(0.5);
    return signature_kernel(line, line, {.threads = 1}, kernel_);
  }

  AnyKernel<T> kernel_;
  RowMatrix<T> points_;
  Vector<Index> offsets_;
  Vector<double> scale_;
  double tolerance_ = 0;
  bool normalise_ = false;
  int depth_ = 0;
  double probe_ = 0;
};

/// A readout on the kernels of a path with the training paths.
template <Real T, class Readout>
struct KernelModel {
  KernelFeatures<T> features{AnyKernel<T>()};  ///< The training paths and the kernel.
  Readout readout{};                           ///< A Ridge or a RidgeClassifier.

  /// A row of outputs, or a label, for each path.
  template <PathBatch Xs>
  auto predict(const Xs& xs, Execution execution = {}) const {
    return readout.predict(features(xs, execution), execution);
  }

  /// Lists the stored state (see HasFields).
  static void visit_fields(auto& self, auto&& visit) {
    visit("features", self.features);
    visit("readout", self.readout);
  }
};

/// Kernel ridge regression on paths.
template <Real T = double>
using KernelRidge = KernelModel<T, Ridge<double>>;

/// Kernel ridge classification of paths.
template <Real T = double>
using KernelClassifier = KernelModel<T, RidgeClassifier<double>>;

/// Fits to a row of targets for each path. An unset scale is fitted to the paths, and an unset
/// penalty is cross-validated. Time grows with the cube of the number of paths.
template <PathBatch Xs, class Targets>
KernelRidge<BatchScalar<Xs>> fit_kernel_ridge(const Xs& xs,
                                              const Eigen::MatrixBase<Targets>& targets,
                                              const KernelOptions& options = {},
                                              const detail::KernelFor<Xs>& kernel = {},
                                              RidgeOptions ridge = {}) {
  require(targets.rows() == std::ssize(xs), "targets: expected a row for each of the ", xs.size(),
          " paths, got ", targets.rows());
  if (ridge.threads == 0) ridge.threads = options.threads;
  const KernelFeatures<BatchScalar<Xs>> features(xs, options, kernel);
  return {features, fit_ridge_to_gram(features.gram({options.threads}), targets, ridge)};
}

/// The same for one label, any integer, for each path.
template <PathBatch Xs>
KernelClassifier<BatchScalar<Xs>> fit_kernel_classifier(const Xs& xs, std::span<const int> labels,
                                                        const KernelOptions& options = {},
                                                        const detail::KernelFor<Xs>& kernel = {},
                                                        RidgeOptions ridge = {}) {
  require(std::ssize(labels) == std::ssize(xs), "labels: expected one for each of the ", xs.size(),
          " paths, got ", labels.size());
  if (ridge.threads == 0) ridge.threads = options.threads;
  const KernelFeatures<BatchScalar<Xs>> features(xs, options, kernel);
  return {features, fit_ridge_classifier_to_gram(features.gram({options.threads}), labels, ridge)};
}

}  // namespace sigrep
