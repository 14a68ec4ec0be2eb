#pragma once

#include <sigrep/kernel/pair_job.hpp>
#include <sigrep/kernel/tracks.hpp>
#include <vector>

namespace sigrep::detail {

/// One batch of a job, and the sums that its paths have gathered.
template <Real T>
class JobSide {
 public:
  /// What a tile gathers for its run of paths. Tiles are added in order, whichever thread ran them.
  struct Share {
    Index first = 0;
    Vector<Index> starts{};
    Vector<double> sums{};
    Vector<T> gradients{};
  };

  JobSide(const PairJob<T>& job, const Paths<T>& paths, TrackRecipe<T> recipe,
          std::vector<Index> order)
      : tracks_(paths, std::move(recipe)), order_(std::move(order)) {
    if (job.weight) sums_.setZero(paths.size());
    if (job.gradients) gradients_.setZero(tracks_.size());
  }

  const std::vector<Index>& order() const { return order_; }
  Index path(Index rank) const { return order_.data()[rank]; }
  Track<T> track(Index rank) const { return tracks_[path(rank)]; }

  void clear(Share& share, Index first, Index end) const {
    share.first = first;
    share.sums.setZero(end - first);
    share.starts.setZero(end - first + 1);
    for (Index i = 0; gradients_.size() > 0 && i < end - first; ++i) {
      share.starts[i + 1] = share.starts[i] + tracks_.size(path(first + i));
    }
    share.gradients.setZero(share.starts[end - first]);
  }

  T* gradient(Share& share, Index rank) const {
    return share.gradients.data() + share.starts[rank - share.first] + tracks_.padding();
  }

  void add(const Share& share) {
    for (Index i = 0; i < share.sums.size(); ++i) {
      const Index index = path(share.first + i), size = share.starts[i + 1] - share.starts[i];
      sums_[index] += share.sums[i];
      if (size == 0) continue;
      gradients_.segment(tracks_.start(index), size) +=
          share.gradients.segment(share.starts[i], size);
    }
  }

  void finish(Vector<double>& sums, RowMatrix<T>& gradients) {
    sums = std::move(sums_);
    if (gradients_.size() > 0) gradients = tracks_.point_gradients(gradients_.data());
  }

 private:
  Tracks<T> tracks_;
  std::vector<Index> order_;
  Vector<double> sums_;
  Vector<T> gradients_;
};

}  // namespace sigrep::detail
