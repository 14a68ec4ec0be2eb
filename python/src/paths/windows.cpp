#include <sigrep/signature/dyadic.hpp>
#include <sigrep/signature/intervals_backward.hpp>
#include <sigrep/signature/prefixes_backward.hpp>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "paths/bindings.hpp"

// Windows give large results, so level 0 is left in place and sliced off.

namespace sigrep::python {
namespace {

nb::object sliding(nb::handle x, int depth, Index points, int threads) {
  const PathsArgument paths(x);
  const Index size = signature_size({paths.channels(), depth});
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const auto write = [&](std::span<T> out) {
      sliding_signatures_into(batch, depth, points, out, {threads});
    };
    return paths.per_point().written<T>(size, write, 1);
  });
}

nb::object sliding_gradient(nb::handle x, int depth, Index points, nb::handle cotangent,
                            int threads) {
  const PathsArgument paths(x);
  const Index size = signature_size({paths.channels(), depth});
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const Rows<T> rows = paths.per_point().read<T>(cotangent, "cotangent", size - 1);
    return paths.per_point().written<T>(paths.channels(), [&](std::span<T> out) {
      sliding_signatures_backward_into(batch, depth, points, rows.matrix, out, {threads});
    });
  });
}

/// Intervals of a batch, and where their rows stand.
struct Windows {
  std::vector<Interval> intervals;
  Layout layout;
};

/// Dyadic levels; a window's points and stride; or the first points of intervals and their last.
using WindowRule =
    std::variant<int, std::pair<Index, Index>, std::pair<std::vector<Index>, std::vector<Index>>>;

Windows windows_of(const PathsArgument& paths, const WindowRule& rule) {
  return paths.visit([&]<Real T>(Batch<T> batch) -> Windows {
    if (const int* const levels = std::get_if<0>(&rule)) {
      return {dyadic_windows(batch, *levels), paths.per_path().times((Index{1} << *levels) - 1)};
    }
    if (const auto* const strided = std::get_if<1>(&rule)) {
      const Index points = strided->first;
      const Index stride = strided->second;
      const auto count = [&](Index all) { return all < points ? 0 : (all - points) / stride + 1; };
      return {strided_windows(batch, points, stride), paths.per_path(count)};
    }
    const auto& [firsts, lasts] = std::get<2>(rule);
    Windows windows{{}, paths.per_path().times(std::ssize(firsts))};
    for (Index path = 0; path < batch.size(); ++path) {
      for (std::size_t i = 0; i < firsts.size(); ++i) {
        windows.intervals.push_back({path, firsts[i], lasts.at(i)});
      }
    }
    return windows;
  });
}

nb::object intervals(nb::handle x, int depth, const WindowRule& rule, int threads) {
  const PathsArgument paths(x);
  const Index size = signature_size({paths.channels(), depth});
  const Windows windows = windows_of(paths, rule);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const auto write = [&](std::span<T> out) {
      interval_signatures_into(batch, depth, windows.intervals, out, {threads});
    };
    return windows.layout.written<T>(size, write, 1);
  });
}

nb::object dyadic(nb::handle x, int depth, int levels, int threads) {
  const PathsArgument paths(x);
  const Layout layout = paths.per_path().times(2 * detail::finest_dyadic_windows(levels) - 1);
  return paths.visit([&](auto batch) {
    return layout.adopted(
        without_gil([&] { return dyadic_signatures(batch, depth, levels, {threads}); }), 1);
  });
}

nb::object intervals_gradient(nb::handle x, int depth, const WindowRule& rule, nb::handle cotangent,
                              int threads) {
  const PathsArgument paths(x);
  const Index size = signature_size({paths.channels(), depth});
  const Windows windows = windows_of(paths, rule);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const Rows<T> rows = windows.layout.read<T>(cotangent, "cotangent", size - 1);
    return paths.per_point().written<T>(paths.channels(), [&](std::span<T> out) {
      interval_signatures_backward_into(batch, depth, windows.intervals, rows.matrix, out,
                                        {threads});
    });
  });
}

}  // namespace

void bind_windows(nb::module_& module) {
  module.def("sliding_signatures", sliding);
  module.def("sliding_signatures_backward", sliding_gradient);
  module.def("interval_signatures", intervals);
  module.def("interval_signatures_backward", intervals_gradient);
  module.def("dyadic_signatures", dyadic);
}

}  // namespace sigrep::python
