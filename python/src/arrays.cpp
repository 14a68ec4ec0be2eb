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

bool is_plain_real(nb::handle value, int least_axes) {
  return is_plain<double>(value, least_axes) || is_plain<float>(value, least_axes);
}

/// Whether this is a list of such matrices, of one dtype and width.
bool is_plain_list(nb::handle value) {
  if (!PyList_CheckExact(value.ptr()) || nb::len(value) == 0) return false;
  const nb::object first = value[0];
  for (const nb::handle path : nb::borrow<nb::list>(value)) {
    if (!is_plain_real(path, 2) || shape_of(path).size() != 2 ||
        shape_of(path)[1] != shape_of(first)[1] ||
        PyArray_TYPE(array_of(path)) != PyArray_TYPE(array_of(first))) {
      return false;
    }
  }
  return true;
}

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

nb::object helper(const char* name) { return nb::module_::import_("sigrep._arrays").attr(name); }

template <Real T>
nb::object plain_rows(nb::handle value, const char* name) {
  if (is_plain<T>(value, 1)) return nb::borrow(value);
  if (is_plain_real(value, 1)) return checked(PyArray_Cast(array_of(value), type_number<T>));
  return helper("as_rows")(value, name, std::same_as<T, float> ? "f4" : "f8");
}

/// A list is copied, because another thread may change it once the GIL is released.
nb::object plain_paths(nb::handle value, const char* name) {
  if (is_plain_real(value, 2)) return nb::borrow(value);
  if (is_plain_list(value)) return checked(PySequence_List(value.ptr()));
  return helper("as_paths")(value, name);
}

}  // namespace

void import_numpy() {
  if (_import_array() < 0) throw nb::python_error();
}

template <Real T>
Rows<T> rows_of(nb::handle value, const char* name) {
  const nb::object array = plain_rows<T>(value, name);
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
Held<RowMatrix<T>> Layout::allocate(Index width, T* memory) const {
  std::array<Index, most_axes> axes = axes_;
  axes[axis_count_] = width;
  const int count = static_cast<int>(axis_count_) + 1;
  nb::object array = checked(
      memory == nullptr ? PyArray_SimpleNew(count, axes.data(), type_number<T>)
                        : PyArray_SimpleNewFromData(count, axes.data(), type_number<T>, memory));
  auto* const data = static_cast<T*>(PyArray_DATA(array_of(array)));
  return {std::move(array), {data, product({axes_.data(), axis_count_}), width}};
}

template <Real T>
nb::object Layout::adopted(RowMatrix<T> rows, Index skipped) const {
  auto* const kept = new RowMatrix<T>(std::move(rows));
  nb::capsule owner(kept, [](void* matrix) noexcept { delete static_cast<RowMatrix<T>*>(matrix); });
  nb::object array = allocate<T>(kept->cols(), kept->data()).array;
  if (PyArray_SetBaseObject(array_of(array), owner.release().ptr()) < 0) throw nb::python_error();
  return deliver(std::move(array), skipped);
}

nb::object Layout::deliver(nb::object array, Index skipped) const {
  if (skipped > 0) {
    array = array[nb::make_tuple(nb::ellipsis(), nb::slice(skipped, shape_of(array).back()))];
  }
  return is_list_ ? helper("split")(array, counts_) : array;
}

PathsArgument::PathsArgument(nb::handle value, const char* name)
    : owner_(plain_paths(value, name)) {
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
template Held<RowMatrix<float>> Layout::allocate(Index, float*) const;
template Held<RowMatrix<double>> Layout::allocate(Index, double*) const;
template nb::object Layout::adopted(RowMatrix<float>, Index) const;
template nb::object Layout::adopted(RowMatrix<double>, Index) const;

}  // namespace sigrep::python
