#pragma once

#include <sigrep/signature/walk.hpp>
#include <sigrep/signature/word_tree.hpp>

// The walk of walk.hpp through a tree of any shape. The order of the visits is worked out once,
// and they run the same passes as for a full tensor.

namespace sigrep::detail {

class WordWalk {
 public:
  WordWalk(const WordTree& tree, int dim)
      : block_(static_cast<int>(block_steps(dim, tree[0].height))),
        partial_count_(tree[0].height * block_) {
    plan_below(tree, 0, 0, partial_count_);
  }

  int block() const { return block_; }
  int partial_count() const { return partial_count_; }

  template <class Pass>
  void run(const Pass& pass) const {
    for (const Visit& visit : visits_) {
      as_fixed<1, max_siblings>(visit.count, [&](auto count) { run<count>(pass, visit); });
    }
  }

 private:
  enum class Call { enter, leave, leaves, last_two_levels };

  /// One call of a pass, with its arguments.
  struct Visit {
    Call call;
    int count;
    Siblings nodes;
    int above = 0;
    int own = 0;
    int columns = 0;
    int first_leaf = 0;
    int stride = 0;
  };

  template <int Count, class Pass>
  static void run(const Pass& pass, const Visit& visit) {
    if (visit.call == Call::leaves) {
      as_fixed<1, max_leaf_columns(Count)>(visit.columns, [&](auto columns) {
        pass.template leaves<Count, columns>(visit.nodes, visit.stride);
      });
    } else if (visit.call != Call::last_two_levels) {
      fixed_if_small<0, max_unrolled_height - 1>(visit.own, [&](auto own) {
        if (visit.call == Call::enter) {
          pass.template enter<Count>(visit.nodes, visit.above, own);
        } else {
          pass.template leave<Count>(visit.nodes, visit.above, own);
        }
      });
    } else if constexpr (Count <= max_fused_letters) {
      pass.template last_two_levels<Count>(visit.nodes, visit.above, visit.first_leaf,
                                           visit.stride);
    }
  }

  /// Whether the `count` nodes from `a` on have the letters of those from `b` on.
  static bool same_letters(const WordTree& tree, int a, int b, int count) {
    for (int i = 0; i < count; ++i) {
      if (tree[a + i].letter != tree[b + i].letter) return false;
    }
    return true;
  }

  /// Whether `node` can advance with the sibling before it.
  static bool continues(const WordTree& tree, int node) {
    const WordTree::Node& a = tree[node - 1];
    const WordTree::Node& b = tree[node];
    if (b.letter != a.letter + 1 || b.height != a.height) return false;
    return a.height != 1 || (a.children == b.children &&
                             same_letters(tree, a.first_child, b.first_child, a.children));
  }

  /// Calls `visit(first, count)` for tiles of up to `most` children that can advance together.
  template <class Visitor>
  static void for_tiles(const WordTree& tree, int parent, int most, Visitor&& visit) {
    const int end = tree[parent].first_child + tree[parent].children;
    for (int first = tree[parent].first_child; first < end;) {
      int run_end = first + 1;
      while (run_end < end && continues(tree, run_end)) ++run_end;
      for (int count = 0; first < run_end; first += count) {
        count = next_tile(run_end - first, most);
        visit(first, count);
      }
    }
  }

  /// The partials of `parent` are at `in`, and those from `out` on are free.
  void plan_below(const WordTree& tree, int parent, int in, int out) {
    for_tiles(tree, parent, max_siblings, [&](int first, int count) {
      const WordTree::Node& node = tree[first];
      Visit visit{.call = Call::enter,
                  .count = count,
                  .nodes = {first, node.letter, in, out},
                  .above = tree[parent].height,
                  .own = node.height,
                  .first_leaf = node.first_child,
                  .stride = node.children};
      if (node.height == 1 && count == node.children && count <= max_fused_letters &&
          same_letters(tree, first, node.first_child, count)) {
        visit.call = Call::last_two_levels;
        visits_.push_back(visit);
        return;
      }
      visits_.push_back(visit);
      const int each = node.height * block_;
      partial_count_ = std::max(partial_count_, out + count * each);
      if (node.height == 1) {
        for_tiles(tree, first, max_leaf_columns(count), [&](int leaf, int columns) {
          visits_.push_back({.call = Call::leaves,
                             .count = count,
                             .nodes = {leaf, tree[leaf].letter, out, 0},
                             .columns = columns,
                             .stride = node.children});
        });
      } else {
        for (int i = 0; i < count; ++i)
          plan_below(tree, first + i, out + i * each, out + count * each);
      }
      visit.call = Call::leave;
      visits_.push_back(visit);
    });
  }

  int block_;
  int partial_count_;
  std::vector<Visit> visits_;
};

}  // namespace sigrep::detail
