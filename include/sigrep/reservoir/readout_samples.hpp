#pragma once

#include <sigrep/learn/ridge.hpp>
#include <sigrep/reservoir/states.hpp>
#include <span>
#include <vector>

namespace sigrep::detail {

/// Calls `use(features, rows)` on the scaled paths `chosen`, a bounded number at a time. `rows` are
/// the places of the features among those of all paths.
template <class Encoder, PathBatch Batch, class Use>
void for_each_piece(const Encoder& encoder, const Batch& paths, std::span<const Index> chosen,
                    const Point<double, Encoder::dim>& scales, bool per_point, int threads,
                    Use&& use) {
  constexpr Index piece_values = Index{1} << 21;
  const Index piece_rows = piece_values / feature_count_of(encoder) + 1;
  const Vector<Index> offsets = point_offsets(paths);
  const auto append = [&](RaggedBatch<double, Batch::dim>& to, Index index) {
    const Path<double, Batch::dim> path = paths[index].template cast<double>();
    to.push_back(Path<double, Batch::dim>(path.rowwise() - path.row(0)) * scales.asDiagonal());
  };
  for (auto next = chosen.begin(); next != chosen.end();) {
    RaggedBatch<double, Batch::dim> piece(scales.size());
    std::vector<Index> rows;
    const auto first = next;
    for (Index points = 0; next != chosen.end() && std::ssize(rows) < piece_rows &&
                           points * scales.size() < piece_values;
         ++next) {
      append(piece, *next);
      points += paths[*next].rows();
      if (!per_point) rows.push_back(*next);
      for (Index row = offsets[*next]; per_point && row < offsets[*next + 1]; ++row)
        rows.push_back(row);
    }
    RowMatrix<typename Encoder::Scalar> features;
    try {
      features = encode_batch(encoder, piece, threads, per_point);
    } catch (const Divergence&) {
      // Fails again with each path in its own place, so that the message has the caller's index.
      RaggedBatch<double, Batch::dim> in_place(scales.size());
      for (auto index = first; index != next; append(in_place, *index++)) {
        while (in_place.size() < *index)
          in_place.push_back(paths[*index].topRows(1).template cast<double>());
      }
      encode_batch(encoder, in_place, threads, false);
      throw;
    }
    use(features, rows);
  }
}

/// Collects training and then validation samples: as moments or, if they are fewer than the
/// features, as they are.
template <Real T>
class ReadoutSamples {
 public:
  ReadoutSamples(Index features, const RowMatrix<T>& targets, const TargetMask& observed, bool keep)
      : targets_(targets),
        observed_(observed),
        keep_(keep),
        kept_(0, features),
        moments_(2, RidgeAccumulator<T>(features, targets.cols())) {}

  template <Real F>
  void add(const RowMatrix<F>& features, const std::vector<Index>& rows, bool validation,
           int threads) {
    if (!keep_)
      return moments_[validation ? 1 : 0].add(features, RowMatrix<T>(targets_(rows, all)),
                                              mask(rows), {threads});
    std::vector<Index> seen;
    for (Index i = 0; const Index row : rows) {
      if (observed_.size() == 0 || observed_.row(row).any()) {
        seen.push_back(i);
        kept_rows_.push_back(row);
      }
      ++i;
    }
    kept_.conservativeResize(std::ssize(kept_rows_), Eigen::NoChange);
    kept_.bottomRows(std::ssize(seen)) = features(seen, all).template cast<T>();
    if (validation) validation_rows_ += std::ssize(seen);
  }

  Ridge<T> fit(int threads) const {
    if (!keep_) return fit_ridge(moments_[0], moments_[1], {threads});
    return fit_ridge<T>(
        kept_, RowMatrix<T>(targets_(kept_rows_, all)),
        {.validation_rows = validation_rows_, .observed = mask(kept_rows_), .threads = threads});
  }

 private:
  static constexpr auto& all = Eigen::indexing::all;

  TargetMask mask(const std::vector<Index>& rows) const {
    return observed_.size() == 0 ? TargetMask() : TargetMask(observed_(rows, all));
  }

  const RowMatrix<T>& targets_;
  const TargetMask& observed_;
  bool keep_;
  RowMatrix<T> kept_;
  std::vector<Index> kept_rows_;
  Index validation_rows_ = 0;
  std::vector<RidgeAccumulator<T>> moments_;
};

}  // namespace sigrep::detail
