#pragma once

#include <sigrep/algebra/tensor.hpp>
#include <sigrep/signature/slices.hpp>

namespace sigrep {

/// The signature of any interval of one path, in logarithmic time.
///
/// It keeps the path, and a tree of products over blocks of 64 steps: one tensor for every 32
/// steps. No prefix is inverted, so a short interval of a long path keeps all its digits.
template <Real T, int Dim, int Depth>
class SignatureIndex {
  static constexpr Index block = 64;
  static constexpr Index size = tensor_size<Dim, Depth>;

 public:
  /// Copies the path, which may hold float or double.
  template <class Derived>
  explicit SignatureIndex(const Eigen::DenseBase<Derived>& path, Execution execution = {}) {
    check_path_type<Derived>();
    static_assert(Derived::ColsAtCompileTime == Dim,
                  "sigrep: the path's column count differs from the index's dimension");
    path_ = path.derived().template cast<double>();
    const detail::SinglePath single(path_);
    detail::require_finite_path_of(single, 0);
    if constexpr (Dim > 1) build_tree(single[0], execution);
  }

  /// The number of points.
  Index points() const { return path_.rows(); }

  /// The signature from point `first` to point `last`, both included.
  Tensor<T, Dim, Depth> between(Index first, Index last) const {
    require(0 <= first && first <= last && last < points(), "between(", first, ", ", last,
            "): expected 0 <= first <= last < ", points());
    Tensor<T, Dim, Depth> result;
    detail::Stepper<T, Dim, Depth> stepper;
    const Index first_block = ceil_div(first, block);
    Index end_block = last / block;
    if (Dim == 1 || first_block >= end_block) {
      stepper.integrate(result.data(), &path_(first, 0), last - first);
    } else {
      // From right to left: loose steps, the largest aligned nodes that fit, loose steps.
      stepper.integrate(result.data(), &path_(end_block * block, 0), last % block);
      while (end_block > first_block) {
        std::size_t height = 0;
        while (end_block % (2 << height) == 0 && end_block - (2 << height) >= first_block) ++height;
        end_block -= Index{1} << height;
        detail::prepend_signature<Dim, Depth>(&tree_[height](end_block >> height, 0),
                                              result.data());
      }
      Tensor<T, Dim, Depth> head;
      stepper.integrate(head.data(), &path_(first, 0), first_block * block - first);
      detail::prepend_signature<Dim, Depth>(head.data(), result.data());
    }
    if (!all_finite(result.data(), size)) {
      fail<Divergence>("between(", first, ", ", last, "): ", detail::overflow_advice);
    }
    return result;
  }

 private:
  void build_tree(PathView<double, Dim> path, Execution execution) {
    detail::Slices<double, Dim> blocks;
    for (Index end = block; end < points(); end += block) blocks.add(path, end - block, end);
    tree_.push_back(blocks.template signatures<T, Depth>(execution));
    while (tree_.back().rows() > 1) {
      const RowMatrix<T>& below = tree_.back();
      RowMatrix<T> nodes(below.rows() / 2, size);
      for (Index i = 0; i < nodes.rows(); ++i) {
        detail::join_signatures<Dim, Depth>(&below(2 * i, 0), &below(2 * i + 1, 0), &nodes(i, 0));
      }
      tree_.push_back(std::move(nodes));
    }
  }

  Path<double, Dim> path_;
  std::vector<RowMatrix<T>> tree_;  // row i at height h covers blocks i 2^h ... (i + 1) 2^h - 1
};

}  // namespace sigrep
