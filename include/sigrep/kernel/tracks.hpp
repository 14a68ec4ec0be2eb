#pragma once

#include <algorithm>
#include <cmath>
#include <sigrep/kernel/table.hpp>
#include <sigrep/signature/paths.hpp>
#include <vector>

// A track is a scaled path as the entries that its static kernel reads, with a block of padding at
// either end: zero steps, or copies of the end points. Padding gives r = 0, which leaves k as it
// is, so a lane may start late or end early.

namespace sigrep::detail {

template <Real T>
struct Track {
  const T* entries = nullptr;  // the first that is not padding
  Index count = 0;
  double least_norm = 1;  // sqrt(k(x, x)) is at least this

  /// Where the block from `entry` on starts, or the padding that stands for it.
  Index clamped(Index entry) const { return std::clamp<Index>(entry, -block_height, count); }
};

/// How a path becomes a track.
template <Real T>
struct TrackRecipe {
  bool of_steps = true;
  Vector<double> factors{};
  Vector<T> origin{};     // taken from points
  double cut_length = 0;  // steps are cut into pieces of at most this length, unless it is 0
  bool has_all_levels = true;

  /// (a - b) * factors, as an expression.
  auto scaled_gap(const T* a, const T* b) const {
    using Point = Eigen::Map<const Vector<T>>;
    return (Point(a, factors.size()) - Point(b, factors.size()))
        .template cast<double>()
        .cwiseProduct(factors);
  }

  /// Into how many the step from `point` is cut.
  Index pieces(const T* point) const {
    if (cut_length == 0) return 1;
    const double ratio = scaled_gap(point + factors.size(), point).norm() / cut_length;
    return static_cast<Index>(std::clamp(std::ceil(ratio), 1.0, 1e9));
  }

  /// The symmetric part of a signature is that of the line from start to end. For a line of length
  /// u / 2, k(x, x) = I_0(u), which is at least exp(u) / (1 + 2 u).
  double least_norm(Points<T> path) const {
    if (!of_steps || !has_all_levels || path.count == 0) return 1;
    const double u = 2 * scaled_gap(path.data + path.steps() * factors.size(), path.data).norm();
    return std::max(1.0, std::exp(std::min(u, 700.0) / 2) / std::sqrt(1 + 2 * u));
  }

  Index entries(Points<T> path) const {
    Index count = of_steps ? 0 : path.count;
    for (Index step = 0; of_steps && step < path.steps(); ++step) {
      count += pieces(path.data + step * factors.size());
    }
    return count;
  }
};

/// The tracks of a batch, end to end. Their gradients are laid out alike.
template <Real T>
class Tracks {
 public:
  Tracks(const Paths<T>& paths, TrackRecipe<T> recipe)
      : paths_(&paths),
        recipe_(std::move(recipe)),
        starts_(paths.size() + 1),
        least_norms_(paths.size()) {
    starts_[0] = 0;
    for (Index path = 0; path < paths.size(); ++path) {
      starts_[path + 1] =
          starts_[path] + recipe_.entries(paths[path]) * paths.dim() + 2 * padding();
      least_norms_[path] = recipe_.least_norm(paths[path]);
    }
    values_.setZero(size() + lane_count<T>);  // blocks are read in whole registers
    for (Index path = 0; path < paths.size(); ++path) {
      if (recipe_.of_steps) {
        write_steps(paths[path], values_.data() + start(path) + padding());
      } else if (paths[path].count > 0) {
        write_points(paths[path], values_.data() + start(path) + padding());
      }
    }
  }

  /// Numbers of values: in all, before a track, in a track, and before its first entry.
  Index size() const { return starts_[paths_->size()]; }
  Index start(Index path) const { return starts_[path]; }
  Index size(Index path) const { return starts_[path + 1] - starts_[path]; }
  Index padding() const { return Index{block_height} * paths_->dim(); }

  Track<T> operator[](Index path) const {
    return {values_.data() + start(path) + padding(), (size(path) - 2 * padding()) / paths_->dim(),
            least_norms_[path]};
  }

  /// The gradients by the points, a row each, from those by the entries.
  RowMatrix<T> point_gradients(const T* by_tracks) const {
    const int dim = paths_->dim();
    RowMatrix<T> gradients = RowMatrix<T>::Zero(paths_->points(), dim);
    T* by_points = gradients.data();
    for (Index path = 0; path < paths_->size(); by_points += (*paths_)[path++].count * dim) {
      const auto [points, count] = (*paths_)[path];
      const T* by_entry = by_tracks + start(path) + padding();
      const auto add = [&](const T* from, Index point, double share) {
        for (int c = 0; c < dim; ++c) {
          by_points[point * dim + c] += static_cast<T>(share * recipe_.factors[c]) * from[c];
        }
      };
      for (Index step = 0; recipe_.of_steps && step + 1 < count; ++step) {
        const Index pieces = recipe_.pieces(points + step * dim);
        for (Index piece = 0; piece < pieces; ++piece, by_entry += dim) {
          add(by_entry, step + 1, 1 / static_cast<double>(pieces));
          add(by_entry, step, -1 / static_cast<double>(pieces));
        }
      }
      if (recipe_.of_steps || count < 2) continue;
      for (Index entry = -block_height; entry < count + block_height; ++entry) {
        add(by_entry + entry * dim, std::clamp<Index>(entry, 0, count - 1), 1);
      }
    }
    return gradients;
  }

 private:
  void write_steps(Points<T> path, T* out) const {
    const int dim = paths_->dim();
    for (const T* point = path.data; point != path.data + path.steps() * dim; point += dim) {
      const Index pieces = recipe_.pieces(point);
      const double share = 1 / static_cast<double>(pieces);
      for (Index piece = 0; piece < pieces; ++piece, out += dim) {
        Eigen::Map<Vector<T>>(out, dim) =
            (recipe_.scaled_gap(point + dim, point) * share).template cast<T>();
      }
    }
  }

  void write_points(Points<T> path, T* out) const {
    const int dim = paths_->dim();
    for (Index entry = -block_height; entry < path.count + block_height; ++entry) {
      const T* const point = path.data + std::clamp<Index>(entry, 0, path.count - 1) * dim;
      Eigen::Map<Vector<T>>(out + entry * dim, dim) =
          recipe_.scaled_gap(point, recipe_.origin.data()).template cast<T>();
    }
  }

  const Paths<T>* paths_;
  TrackRecipe<T> recipe_;
  Vector<Index> starts_;
  Vector<double> least_norms_;
  Vector<T> values_;
};

}  // namespace sigrep::detail
