#include <sigrep/data/transform_objects.hpp>

#include "paths/bindings.hpp"

namespace sigrep::python {
namespace {

/// The rows that `make(path, first)` returns for each path, where `first` counts the points
/// before it.
template <Real T, class Make>
nb::object stacked(Batch<T> batch, const Layout& layout, Index width, Make make) {
  return layout.written<T>(width, [&](std::span<T> out) {
    T* to = out.data();
    for (Index path = 0, first = 0; path < batch.size(); first += batch[path++].rows()) {
      try {
        const Path<T> made = make(batch[path], first);
        to = std::copy_n(made.data(), made.size(), to);
      } catch (const InvalidInput& error) {
        fail("path ", path, ": ", error.what());
      }
    }
  });
}

template <PathTransform Transform>
struct Transformed {
  explicit Transformed(nb::handle x)
      : paths(x),
        layout(paths.per_path([](Index points) { return Transform{}.points(points); })),
        width(Transform{}(PathView<double>(nullptr, 0, paths.channels())).cols()) {}

  static nb::object forward(nb::handle x) {
    const Transformed self(x);
    return self.paths.visit([&]<Real T>(Batch<T> batch) {
      return stacked(batch, self.layout, self.width,
                     [](PathView<T> path, Index /*first*/) { return Transform{}(path); });
    });
  }

  static nb::object backward(nb::handle x, nb::handle cotangent) {
    const Transformed self(x);
    return self.paths.visit([&]<Real T>(Batch<T> batch) {
      const Rows<T> rows = self.layout.template read<T>(cotangent, "cotangent", self.width);
      return self.paths.per_point().adopted(
          without_gil([&] { return transformed_backward(batch, Transform{}, rows.matrix); }));
    });
  }

  PathsArgument paths;
  Layout layout;
  Index width;
};

template <PathTransform Transform>
void bind_transform(nb::module_& module, const std::string& name) {
  module.def(name.c_str(), Transformed<Transform>::forward);
  module.def((name + "_backward").c_str(), Transformed<Transform>::backward);
}

/// `times` has a last axis of size 1. With `gaps`, a NaN is a value that was not observed.
nb::object timed(nb::handle x, nb::handle times, bool gaps) {
  const PathsArgument paths(x);
  const Rows<double> all_times = paths.per_point().read<double>(times, "times", 1);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const auto make = [&](PathView<T> path, Index first) {
      const auto own = Vector<double>::Map(all_times.matrix.data() + first, path.rows());
      return gaps ? interpolate_observations(own, path, !path.array().isNaN())
                  : add_time(path, own);
    };
    return stacked(batch, paths.per_point(), batch.channels() + 1, make);
  });
}

nb::object interpolation_gradient(nb::handle x, nb::handle cotangent) {
  const PathsArgument paths(x);
  return paths.visit([&]<Real T>(Batch<T> batch) {
    const Rows<T> rows = paths.per_point().read<T>(cotangent, "cotangent", batch.channels() + 1);
    return stacked(batch, paths.per_point(), batch.channels(), [&](PathView<T> path, Index first) {
      return interpolate_observations_backward(rows.matrix.middleRows(first, path.rows()),
                                               !path.array().isNaN());
    });
  });
}

}  // namespace

void bind_transforms(nb::module_& module) {
  bind_transform<AddTime>(module, "add_time");
  bind_transform<AddBasepoint>(module, "add_basepoint");
  bind_transform<LeadLag>(module, "lead_lag");
  bind_transform<InvisibilityReset>(module, "invisibility_reset");
  module.def("add_given_times", timed);
  module.def("interpolate_observations_backward", interpolation_gradient);
}

}  // namespace sigrep::python
