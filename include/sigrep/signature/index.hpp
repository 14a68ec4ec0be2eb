#pragma once

#include <sigrep/algebra/tensor.hpp>
#include <sigrep/signature/product_tree.hpp>

namespace sigrep {

/// The signature of any interval of one path, in logarithmic time.
///
/// It keeps the path, and a tree of products over blocks of 64 steps: one tensor for every 32
/// steps. No prefix is inverted, so a short interval of a long path keeps all its digits.
template <Real T, int Dim = dynamic, int Depth = dynamic>
class SignatureIndex {
  using Shape = detail::Shape<Dim, Depth>;

 public:
  /// Copies the path, which may hold float or double.
  template <class Derived>
    requires(Dim != dynamic)
  explicit SignatureIndex(const Eigen::DenseBase<Derived>& path, Execution execution = {})
      : SignatureIndex(path, fixed_depth<Depth>, execution) {}

  /// The same for a run-time shape.
  template <class Derived>
  SignatureIndex(const Eigen::DenseBase<Derived>& path, detail::Extent<Depth> depth,
                 Execution execution = {})
      : shape_({static_cast<int>(path.cols()), depth}) {
    check_path_type<Derived, Dim == dynamic>();
    static_assert(Dim == dynamic || Derived::ColsAtCompileTime == Dim,
                  "sigrep: the path's column count differs from the index's dimension");
    path_ = path.derived().template cast<double>();
    const auto paths = detail::paths_of(detail::SinglePath(path_));
    paths.require_finite();
    if (shape_.dim > 1) tree_ = detail::ProductTree<T>(shape_, paths, execution);
  }

  /// The number of points.
  Index points() const { return path_.rows(); }

  /// The signature from point `first` to point `last`, both included.
  Tensor<T, Dim, Depth> between(Index first, Index last) const {
    require(0 <= first && first <= last && last < points(), "between(", first, ", ", last,
            "): expected 0 <= first <= last < ", points());
    Tensor<T, Dim, Depth> result(shape_);
    detail::Stepper<T, Shape> stepper(shape_);
    const Interval blocks = detail::whole_blocks({0, first, last});
    if (shape_.dim == 1 || blocks.first == blocks.last) {
      stepper.integrate(result.data(), &path_(first, 0), last - first);
    } else {
      Tensor<T, Dim, Depth> head(shape_);
      stepper.integrate(head.data(), &path_(first, 0), blocks.first - first);
      stepper.integrate(result.data(), &path_(blocks.last, 0), last - blocks.last);
      tree_.prepend(shape_, blocks, result.data());
      detail::join_signatures(shape_, head.data(), result.data(), result.data());
    }
    if (!all_finite(result.data(), shape_.size)) {
      fail<Divergence>("between(", first, ", ", last, "): ", detail::overflow_advice);
    }
    return result;
  }

 private:
  Shape shape_;
  Path<double, Dim> path_;
  detail::ProductTree<T> tree_;
};

}  // namespace sigrep
