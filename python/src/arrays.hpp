#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <functional>
#include <initializer_list>
#include <sigrep/data/batch.hpp>
#include <span>
#include <string_view>
#include <vector>

#include <nanobind/nanobind.h>

// NumPy arrays as the library's arguments and results. An array of float32 or float64 in C order is
// used where it lies; sigrep/_arrays.py converts anything else. NumPy's C interface is called
// directly, because nanobind's arrays would cost more than the signature of a short path.

namespace sigrep::python {

namespace nb = nanobind;

/// Loads NumPy's C interface. A module calls this first.
void import_numpy();

/// `compute()`, while other Python threads may run.
template <std::invocable Compute>
auto without_gil(Compute&& compute) {
  const nb::gil_scoped_release guard;
  return compute();
}

/// A matrix in an array, which it keeps alive.
template <class Matrix>
struct Held {
  nb::object array;
  Eigen::Map<Matrix> matrix;
};

template <Real T>
using Rows = Held<const RowMatrix<T>>;

/// Any array of numbers as a matrix. Its last axis gives the columns.
template <Real T>
Rows<T> rows_of(nb::handle value, const char* name);

/// Where the rows of a result stand: along the leading axes of one array, or in a list of arrays.
class Layout {
 public:
  /// One array with these axes before the last.
  Layout(std::initializer_list<Index> axes = {}) : Layout(std::span(axes)) {}
  explicit Layout(std::span<const Index> axes);

  /// That of the array of some Rows.
  static Layout of_rows(nb::handle array);

  /// A list of matrices with these numbers of rows.
  static Layout list(std::vector<Index> counts);

  /// The same with one more axis.
  Layout times(Index size) const;

  /// An argument with this layout.
  template <Real T>
  Rows<T> read(nb::handle value, const char* name, Index width) const;

  /// The rows that `write(span)` fills, less their first `skipped` columns.
  template <Real T, std::invocable<std::span<T>> Write>
  nb::object filled(Index width, Write&& write, Index skipped = 0) const {
    Held<RowMatrix<T>> result = allocate<T>(width);
    write(std::span(result.matrix.data(), static_cast<std::size_t>(result.matrix.size())));
    return deliver(std::move(result.array), skipped);
  }

  /// The same, where `write` runs without the GIL.
  template <Real T, std::invocable<std::span<T>> Write>
  nb::object written(Index width, Write&& write, Index skipped = 0) const {
    const auto released = [&](std::span<T> out) { without_gil([&] { write(out); }); };
    return filled<T>(width, released, skipped);
  }

  /// The same from a matrix, whose memory the result takes over.
  template <Real T>
  nb::object adopted(RowMatrix<T> rows, Index skipped = 0) const;

 private:
  static constexpr std::size_t most_axes = 16;

  template <Real T>
  Held<RowMatrix<T>> allocate(Index width, T* memory = nullptr) const;
  nb::object deliver(nb::object array, Index skipped) const;

  std::array<Index, most_axes> axes_;
  std::size_t axis_count_;
  bool is_list_ = false;
  std::vector<Index> counts_;
};

/// A copy of contiguous values, as an array with one axis.
template <Real T>
nb::object vector_array(const T* values, Index count) {
  return Layout().filled<T>(count,
                            [&](std::span<T> out) { std::copy_n(values, count, out.data()); });
}

/// An array of shape (..., points, channels), or a list of matrices.
class PathsArgument {
 public:
  explicit PathsArgument(nb::handle value, const char* name = "x");

  /// The paths as a PathBatch. `T` must be their scalar.
  template <Real T>
  struct Batch {
    using Scalar = T;
    static constexpr int dim = dynamic;

    Index size() const { return paths->size_; }
    int channels() const { return paths->channels_; }
    PathView<T> operator[](Index path) const {
      const auto [data, points] = paths->is_list() ? paths->listed_.data()[path] : paths->first_;
      const Index offset = paths->is_list() ? 0 : path * points * channels();
      return {static_cast<const T*>(data) + offset, points, channels()};
    }

    const PathsArgument* paths;
  };

  /// Calls `body(batch)` with the batch of the right scalar.
  template <class Body>
  auto visit(Body&& body) const {
    return is_float_ ? body(Batch<float>{this}) : body(Batch<double>{this});
  }

  int channels() const { return channels_; }
  bool is_float() const { return is_float_; }

  /// A row for each path; for each point; and `count(points)` rows for each path.
  Layout per_path() const;
  Layout per_point() const;
  Layout per_path(const std::function<Index(Index)>& count) const;

 private:
  struct Points {
    const void* data;
    Index count;
  };

  bool is_list() const { return !listed_.empty(); }

  nb::object owner_;
  bool is_float_ = false;
  int channels_ = 0;
  Index size_ = 0;
  Points first_{};
  std::vector<Points> listed_;
};

/// The enumerator at the position of `value` among `names`.
template <class Enum>
Enum chosen(const char* option, std::string_view value,
            std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, value);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string expected;
  for (const std::string_view name : names) expected += concat(" '", name, "'");
  fail(option, ": expected one of", expected, ", got '", value, "'");
}

}  // namespace sigrep::python
