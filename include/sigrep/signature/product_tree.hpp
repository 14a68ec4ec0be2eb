#pragma once

#include <sigrep/signature/integrate.hpp>
#include <vector>

namespace sigrep {

/// The points from `first` to `last`, both included, of one path of a batch.
struct Interval {
  Index path = 0;   ///< Its place in the batch.
  Index first = 0;  ///< Counted from the start of that path.
  Index last = 0;   ///< At least `first`.
};

namespace detail {

/// The steps in a leaf of a ProductTree. Shorter leaves take more memory and more products to
/// build, and longer ones leave more single steps to each query.
inline constexpr Index leaf_steps = 64;

/// The part of an interval that whole leaves cover. Without one it is the first point.
inline Interval whole_blocks(Interval interval) {
  const Index first = ceil_div(interval.first, leaf_steps) * leaf_steps;
  const Index last = interval.last / leaf_steps * leaf_steps;
  if (first >= last) return {interval.path, interval.first, interval.first};
  return {interval.path, first, last};
}

/// For each path of a batch, the signatures of its blocks of steps, of pairs of them, and so on.
template <Real T>
class ProductTree {
 public:
  ProductTree() = default;

  /// The points must be finite. A node is not finite where it overflows.
  template <class S, Real Source>
  ProductTree(S shape, const Paths<Source>& paths, Execution execution) {
    Paths<Source> blocks(paths.dim());
    std::vector<Index> starts{0};
    for (Index path = 0; path < paths.size(); ++path) {
      for (Index end = leaf_steps; end < paths[path].count; end += leaf_steps) {
        blocks.add(paths.slice(path, end - leaf_steps, end));
      }
      starts.push_back(blocks.size());
    }
    levels_.push_back({RowMatrix<T>(blocks.size(), Index{shape.size}), starts});
    try_signatures(shape, blocks, levels_.back().nodes.data(), execution);
    while (levels_.back().nodes.rows() > 1) levels_.push_back(pairs_of(shape, levels_.back()));
  }

  /// s <- the signature of `blocks`, from `whole_blocks`, times s. It takes the largest aligned
  /// nodes that fit, from right to left.
  template <class S>
  void prepend(S shape, Interval blocks, T* s) const {
    const Index first = blocks.first / leaf_steps;
    for (Index end = blocks.last / leaf_steps; end > first;) {
      int height = 0;
      while (end % (Index{2} << height) == 0 && end - (Index{2} << height) >= first) ++height;
      end -= Index{1} << height;
      join_signatures(shape, levels_.data()[height].node(blocks.path, end >> height), s, s);
    }
  }

 private:
  /// Node i of a path at height h covers its blocks i 2^h ... (i + 1) 2^h - 1.
  struct Level {
    RowMatrix<T> nodes;
    std::vector<Index> starts;  // the first row of each path

    const T* node(Index path, Index i) const { return &nodes(starts.data()[path] + i, 0); }
  };

  template <class S>
  static Level pairs_of(S shape, const Level& below) {
    Level level{{}, {0}};
    for (std::size_t path = 1; path < below.starts.size(); ++path) {
      level.starts.push_back(level.starts.back() +
                             (below.starts[path] - below.starts[path - 1]) / 2);
    }
    level.nodes.resize(level.starts.back(), shape.size);
    for (Index path = 0, row = 0; row < level.nodes.rows(); ++path) {
      for (Index i = 0; row < level.starts.data()[path + 1]; i += 2, ++row) {
        join_signatures(shape, below.node(path, i), below.node(path, i + 1), &level.nodes(row, 0));
      }
    }
    return level;
  }

  std::vector<Level> levels_;
};

}  // namespace detail
}  // namespace sigrep
