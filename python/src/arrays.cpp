#include "arrays.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numeric>
#include <string>

#include <nanobind/stl/vector.h>
#include <numpy/arrayobject.h>

namespace sigrep::python {
namespace {

static_assert(std::same_as<npy_intp, Index>);

template <Real T>
constexpr int type_number = std::same_as<T, float> ? NPY_FLOAT : NPY_DOUBLE;

PyArrayObject* array_of(nb::handle value) { return reinterpret_cast<PyArrayObject*>(value.ptr()); }

std::span<const Index> shape_of(nb::handle array) {
  return {PyArray_DIMS(array_of(array)), static_cast<std::size_t>(PyArray_NDIM(array_of(array)))};
}

/// The axes but the last `count`.
std::span<const Index> leading_axes(nb::handle array, std::size_t count) {
  return shape_of(array).first(shape_of(array).size() - count);
}

Index product(std::span<const Index> axes) {
  return std::accumulate(axes.begin(), axes.end(), Index{1}, std::multiplies());
}

std::string shape_text(std::span<const Index> axes) {
  std::string text;
  for (const Index axis : axes) text += concat(text.empty() ? "" : ", ", axis);
  return "(" + text + ")";
}

/// Whether the library can read this where it lies.
template <Real T>
bool is_plain(nb::handle value, int least_axes) {
  return PyArray_CheckExact(value.ptr()) && PyArray_TYPE(array_of(value)) == type_number<T> &&
         PyArray_ISCARRAY_RO(array_of(value)) && PyArray_NDIM(array_of(value)) >= least_axes;
}

nb::object helper(const char* name) { return nb::module_::import_("sigrep._arrays").attr(name); }

}  // namespace

void import_numpy() {
  if (_import_array() < 0) throw nb::python_error();
}

template <Real T>
Rows<T> rows_of(nb::handle value, const char* name) {
  nb::object array = is_plain<T>(value, 1)
                         ? nb::borrow(value)
                         : helper("as_rows")(value, name, std::same_as<T, float> ? "f4" : "f8");
  const auto* const data = static_cast<const T*>(PyArray_DATA(array_of(array)));
  return {array, {data, product(leading_axes(array, 1)), shape_of(array).back()}};
}

Layout::Layout(std::span<const Index> axes) : axis_count_(axes.size()) {
  require(axes.size() < most_axes, "expected a result of at most ", most_axes, " axes");
  std::ranges::copy(axes, axes_.begin());
}

Layout Layout::of_rows(nb::handle array) { return Layout(leading_axes(array, 1)); }

Layout Layout::list(std::vector<Index> counts) {
  Layout layout{std::accumulate(counts.begin(), counts.end(), Index{0})};
  layout.is_list_ = true;
  layout.counts_ = std::move(counts);
  return layout;
}

Layout Layout::times(Index size) const {
  std::array<Index, most_axes> axes = axes_;
  axes[axis_count_] = size;
  return Layout(std::span(axes.data(), axis_count_ + 1));
}

template <Real T>
Rows<T> Layout::read(nb::handle value, const char* name, Index width) const {
  const nb::object whole = is_list_ ? helper("joined")(value, name, counts_) : nb::borrow(value);
  const Rows<T> rows = rows_of<T>(whole, name);
  std::array<Index, most_axes> axes = axes_;
  axes[axis_count_] = width;
  const std::span<const Index> expected(axes.data(), axis_count_ + 1);
  if (!std::ranges::equal(shape_of(rows.array), expected)) {
    fail(name, ": expected the shape ", shape_text(expected), ", got ",
         shape_text(shape_of(rows.array)));
  }
  return rows;
}

template <Real T>
Held<RowMatrix<T>> Layout::allocate(Index width) const {
  std::array<Index, most_axes> axes = axes_;
  axes[axis_count_] = width;
  nb::object array =
      nb::steal(PyArray_SimpleNew(static_cast<int>(axis_count_) + 1, axes.data(), type_number<T>));
  if (!array) throw nb::python_error();
  auto* const data = static_cast<T*>(PyArray_DATA(array_of(array)));
  return {std::move(array), {data, product({axes_.data(), axis_count_}), width}};
}

nb::object Layout::deliver(nb::object array, Index skipped) const {
  if (skipped > 0) {
    array = array[nb::make_tuple(nb::ellipsis(), nb::slice(skipped, shape_of(array).back()))];
  }
  return is_list_ ? helper("split")(array, counts_) : array;
}

PathsArgument::PathsArgument(nb::handle value, const char* name)
    : owner_(is_plain<double>(value, 2) || is_plain<float>(value, 2)
                 ? nb::borrow(value)
                 : helper("as_paths")(value, name)) {
  const auto points_of = [](nb::handle array) {
    return Points{PyArray_DATA(array_of(array)), leading_axes(array, 1).back()};
  };
  nb::handle first = owner_;
  if (nb::isinstance<nb::list>(owner_)) {
    for (const nb::handle path : owner_) listed_.push_back(points_of(first = path));
  }
  is_float_ = PyArray_TYPE(array_of(first)) == NPY_FLOAT;
  channels_ = detail::checked_channels<dynamic>(shape_of(first).back());
  size_ = is_list() ? std::ssize(listed_) : product(leading_axes(first, 2));
  first_ = points_of(first);
}

Layout PathsArgument::per_path() const {
  return is_list() ? Layout{size_} : Layout(leading_axes(owner_, 2));
}

Layout PathsArgument::per_point() const { return per_path(std::identity()); }

Layout PathsArgument::per_path(const std::function<Index(Index)>& count) const {
  if (!is_list()) return per_path().times(count(first_.count));
  std::vector<Index> counts;
  counts.reserve(listed_.size());
  for (const Points& path : listed_) counts.push_back(count(path.count));
  return Layout::list(std::move(counts));
}

template Rows<float> rows_of(nb::handle, const char*);
template Rows<double> rows_of(nb::handle, const char*);
template Rows<float> Layout::read(nb::handle, const char*, Index) const;
template Rows<double> Layout::read(nb::handle, const char*, Index) const;
template Held<RowMatrix<float>> Layout::allocate(Index) const;
template Held<RowMatrix<double>> Layout::allocate(Index) const;

}  // namespace sigrep::python
