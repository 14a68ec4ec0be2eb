#pragma once

#include <sigrep/signature/integrate.hpp>
#include <vector>

namespace sigrep::detail {

/// Stretches of paths that lie elsewhere, as a batch.
template <Real Source, int Dim>
class Slices {
 public:
  using Scalar = Source;
  static constexpr int dim = Dim;

  /// Adds the points from `first` to `last`, both included.
  void add(PathView<Source, Dim> path, Index first, Index last) {
    views_.emplace_back(path.data() + first * Dim, std::min(last + 1, path.rows()) - first, Dim);
  }

  Index size() const { return std::ssize(views_); }
  PathView<Source, Dim> operator[](Index slice) const { return views_.data()[slice]; }

  /// A row for each slice. The points must be finite; a row is not finite where it overflows.
  template <Real T, int Depth>
  RowMatrix<T> signatures(Execution execution) const {
    RowMatrix<T> rows(size(), tensor_size<Dim, Depth>);
    try_integrate<T, Depth, SignatureOutput<Dim, Depth>>(*this, rows.data(), execution);
    return rows;
  }

 private:
  std::vector<PathView<Source, Dim>> views_;
};

}  // namespace sigrep::detail
