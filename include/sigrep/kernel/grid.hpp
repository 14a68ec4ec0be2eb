#pragma once

#include <sigrep/core/transpose.hpp>
#include <sigrep/kernel/lane_moves.hpp>
#include <sigrep/kernel/tracks.hpp>
#include <span>
#include <vector>

// The numbers r on the cells of a group of pairs, a block of rows at a time.
//
// Each lane has a pair of its own, or else one pair is *skewed* over the lanes: lane l takes the
// l-th band of columns, and runs l blocks late, so that its left side is ready when it needs it.

namespace sigrep::detail {

template <Real T>
struct TrackPair {
  Track<T> x, y;
  T cotangent = 0;
  T* x_gradient = nullptr;  // laid out like the entries, and added to
  T* y_gradient = nullptr;
};

/// A resizable array of registers that does not clear them.
template <Real T>
class LaneArray {
 public:
  /// Room for `count`. Growing loses the contents.
  Lanes<T>* reserve(Index count) {
    if (count > room_) values_ = make_scratch<Lanes<T>>(room_ = count);
    return data();
  }
  Lanes<T>* fill(Index count, Lanes<T> value = Lanes<T>{}) {
    std::fill_n(reserve(count), count, value);
    return data();
  }
  Lanes<T>* data() const { return values_.get(); }

 private:
  Scratch<Lanes<T>> values_;
  Index room_ = 0;
};

struct GridShape {
  bool skewed = false;
  Index width = 0;   // entries of x in a lane
  Index blocks = 0;  // of rows
};

/// The cheaper way to lay out the pairs. If that is skewed, it is the shape of the first pair
/// alone. `shared` is 1 if neighbouring cells share an entry, as they do points, and 0 otherwise.
template <Real T>
GridShape cheaper_shape(std::span<const TrackPair<T>> pairs, int shared) {
  const auto whole = [](Index entries) {
    return ceil_div(std::max<Index>(entries, 1), block_height);
  };
  const auto skew = [&](const TrackPair<T>& pair) {
    const Index band = ceil_div(std::max<Index>(pair.x.count - shared, 1), lane_count<T>);
    return GridShape{true, whole(band + shared) * block_height,
                     whole(pair.y.count) + lane_count<T> - 1};
  };
  // Starting a block costs about as much as two columns of it.
  const auto cost = [](GridShape shape) { return (shape.width + 2) * shape.blocks; };
  GridShape together;
  Index apart = 0;
  for (const TrackPair<T>& pair : pairs) {
    together.width = std::max(together.width, whole(pair.x.count) * block_height);
    together.blocks = std::max(together.blocks, whole(pair.y.count));
    apart += cost(skew(pair));
  }
  return apart < cost(together) ? skew(pairs[0]) : together;
}

template <Real T>
class Grid {
  using V = Lanes<T>;
  static constexpr Index no_block = -2;

 public:
  Grid(const TableKernel<T>& kernel, int dim)
      : kernel_(&kernel),
        dim_(dim),
        shared_(kernel.entries == TableKernel<T>::Entries::steps ? 0 : 1),
        block_size_(ceil_div(Index{block_height} * dim, lane_count<T>) * lane_count<T>) {
    y_.reserve(block_size_);
  }

  /// Takes on all the pairs, or the first one skewed, and returns how many.
  Index start(std::span<const TrackPair<T>> pairs, bool gradients) {
    const GridShape shape = cheaper_shape(pairs, shared_);
    if (shape.skewed) pairs = pairs.first(1);
    bool same_x = shape.skewed == shape_.skewed && shape.width == shape_.width;
    for (std::size_t lane = 0; lane < pairs_.size(); ++lane) {
      const TrackPair<T>& pair = pairs[std::min(lane, pairs.size() - 1)];
      same_x &= pair.x.entries == pairs_[lane].x.entries;
      pairs_[lane] = pair;
    }
    shape_ = shape;
    y_block_ = no_block;
    lanes_in_use_ = shape.skewed ? lane_count<T> : static_cast<int>(pairs.size());
    has_slopes_ = gradients && kernel_->entries == TableKernel<T>::Entries::centred_points;
    table_.reserve(table_rows() * shape.width);
    x_.reserve(shape.width * dim_ + lane_count<T>);
    for (Index column = 0; !same_x && column < shape.width; column += block_height) {
      gather([&](int lane) { return pair(lane).x.entries + x_offset(lane, column); },
             x_.data() + column * dim_);
    }
    return std::ssize(pairs);
  }

  const GridShape& shape() const { return shape_; }
  Index columns() const { return shape_.width - shared_; }

  /// All that `fill` leaves for `pull` and for the next block.
  std::span<V> block_numbers() const {
    return {table_.data(), static_cast<std::size_t>(table_rows() * shape_.width)};
  }

  /// One row of the latest block.
  V* row(int index) const { return table_.data() + index * shape_.width + shared_; }

  /// Makes the r of the first block, or of the one after the latest.
  void fill(Index block) {
    gather_y(block);
    kernel_->fill(table_block());
    if (shared_ == 0) return;
    // r is the mixed difference over a cell's corners. The first point ends no step.
    V* const table = table_.data();
    const Index width = shape_.width;
    V* const last_row = table + block_height * width;
    V rises[block_height] = {};
    for (Index column = 0; column < width; ++column) {
      V below = block == 0 ? table[column] : last_row[column];
#pragma GCC unroll 4
      for (int j = 0; j < block_height; ++j) {
        V& cell = table[j * width + column];
        const V rise = cell - below;
        below = cell;
        cell = rise - rises[j];
        rises[j] = rise;
      }
      last_row[column] = below;
    }
  }

  /// The pairs' cotangents, and zeros in the idle lanes.
  V start_gradients() {
    x_gradient_.fill(shape_.width * dim_ + lane_count<T>);
    by_rises_.fill(shared_ * shape_.width);
    V cotangents{};
    for (int lane = 0; lane < lanes_in_use_; ++lane) cotangents[lane] = pair(lane).cotangent;
    return cotangents;
  }

  /// Takes the cotangents of r, in the rows of the latest block, to the entries. Blocks must come
  /// from the last to the first.
  void pull(Index block) {
    gather_y(block);
    if (shared_ == 1) transpose_differences(block);
    kernel_->pull(table_block(), x_gradient_.data(), y_gradient_.fill(block_size_));
    scatter(y_gradient_.data(),
            [&](int lane) { return pair(lane).y_gradient + y_offset(lane, block); });
    for (Index column = 0; block == 0 && column < shape_.width; column += block_height) {
      scatter(x_gradient_.data() + column * dim_,
              [&](int lane) { return pair(lane).x_gradient + x_offset(lane, column); });
    }
  }

 private:
  const TrackPair<T>& pair(int lane) const { return pairs_.data()[lane]; }

  Index x_offset(int lane, Index column) const {
    return pair(lane).x.clamped(column + (shape_.skewed ? lane * columns() : 0)) * dim_;
  }
  Index y_offset(int lane, Index block) const {
    return pair(lane).y.clamped((block - (shape_.skewed ? lane : 0)) * block_height) * dim_;
  }

  /// Those of r, then for points the static kernel on the last of them, and then any slopes.
  Index table_rows() const { return block_height + shared_ + (has_slopes_ ? block_height : 0); }

  TableBlock<T> table_block() const {
    V* const slopes = has_slopes_ ? table_.data() + (block_height + 1) * shape_.width : nullptr;
    return {x_.data(), y_.data(), shape_.width, dim_, table_.data(), slopes};
  }

  /// When a skewed pair moves by one block, all lanes but one take over a neighbour's entries.
  void gather_y(Index block) {
    const auto entries = [&](int lane) { return pair(lane).y.entries + y_offset(lane, block); };
    const Index move = shape_.skewed ? block - std::exchange(y_block_, block) : no_block;
    if (move != 1 && move != -1) return gather(entries, y_.data());
    const T* const fresh = entries(move == 1 ? 0 : lane_count<T> - 1);
    V* const y = y_.data();
    const Index size = block_size_;
    for (Index i = 0; move == 1 && i < size; ++i) y[i] = to_next_lane(y[i], fresh[i]);
    for (Index i = 0; move == -1 && i < size; ++i) y[i] = to_previous_lane(y[i], fresh[i]);
  }

  /// Reads a block of entries into each lane.
  template <class Source>
  void gather(Source source, V* out) const {
    const auto sources = per_lane<T>(source);
    if (std::ranges::count(sources, sources[0]) < lane_count<T>) {
      return gather_lanes<T>(sources, all_lanes<T>(block_size_), block_size_, out);
    }
    for (Index i = 0; i < block_size_; ++i) out[i] = broadcast(sources[0][i]);
  }

  /// Adds each lane to a block of entries.
  template <class Target>
  void scatter(const V* in, Target target) {
    lanes_apart_.resize(lane_count<T>, block_size_);
    scatter_lanes<T>(in, per_lane<T>([&](int lane) { return &lanes_apart_(lane, 0); }),
                     all_lanes<T>(block_size_));
    const Index size = Index{block_height} * dim_;
    for (int lane = 0; lane < lanes_in_use_; ++lane) {
      Eigen::Map<Vector<T>>(target(lane), size) += lanes_apart_.row(lane).head(size).transpose();
    }
  }

  void transpose_differences(Index block) {
    V* const table = table_.data();
    const Index width = shape_.width;
    V to_the_right[block_height] = {};
    for (Index column = width - 1; column >= 0; --column) {
      V above = by_rises_.data()[column];
#pragma GCC unroll 4
      for (int j = block_height - 1; j >= 0; --j) {
        V& cell = table[j * width + column];
        const V by_r = column == 0 || (block == 0 && j == 0) ? V{} : cell;
        const V by_rise = by_r - to_the_right[j];
        to_the_right[j] = by_r;
        cell = by_rise - above;
        above = by_rise;
      }
      by_rises_.data()[column] = above;
    }
  }

  const TableKernel<T>* kernel_;
  int dim_;
  int shared_;
  Index block_size_;  // the values of a block of entries, rounded up to whole registers
  GridShape shape_;
  PerLane<T, TrackPair<T>> pairs_{};
  Index y_block_ = no_block;  // that in y_, if the pair is skewed
  int lanes_in_use_ = 0;
  bool has_slopes_ = false;
  LaneArray<T> x_, y_, table_, x_gradient_, y_gradient_, by_rises_;
  RowMatrix<T> lanes_apart_;
};

}  // namespace sigrep::detail
