#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "paths/encoder.hpp"

namespace sigrep::python {
namespace {

void push_rows(Encoder& encoder, nb::handle points) {
  const Rows<double> rows = rows_of<double>(points, "points");
  const Index channels = rows.matrix.cols();
  for (Index row = 0; row < rows.matrix.rows(); ++row) {
    encoder.push({rows.matrix.data() + row * channels, channels});
  }
}

void save(const Encoder& encoder, const std::filesystem::path& file) {
  io::write_file(file, {encoder.packed().bytes(file.string(), {})});
}

void load(Encoder& encoder, const std::filesystem::path& file) {
  io::TensorFile tensors(file);
  encoder.load(tensors);
}

nb::bytes to_bytes(const Encoder& encoder) {
  const std::string bytes = encoder.packed().bytes("pickle", {});
  return nb::bytes(bytes.data(), bytes.size());
}

void from_bytes(Encoder& encoder, const nb::bytes& bytes) {
  io::TensorFile tensors(io::BinaryInput({bytes.c_str(), bytes.size()}, "pickle"));
  encoder.load(tensors);
}

}  // namespace

void bind_encoders(nb::module_& module) {
  nb::class_<Encoder>(module, "Encoder")
      .def("copy", &Encoder::copy)
      .def("reset", &Encoder::reset)
      .def("push", push_rows)
      .def("features", &Encoder::features)
      .def("save", save)
      .def("load", load)
      .def("to_bytes", to_bytes)
      .def("from_bytes", from_bytes);
  nb::class_<Reservoir, Encoder>(module, "Reservoir")
      .def("copy", [](const Reservoir& self) { return static_cast<Reservoir*>(self.copy()); })
      .def("states", &Reservoir::states)
      .def("gradient", &Reservoir::gradient)
      .def("scales", &Reservoir::scales)
      .def("set_scales", [](Reservoir& reservoir, const std::vector<double>& scales) {
        reservoir.set_scales(Vector<double>::Map(scales.data(), std::ssize(scales)));
      });
}

}  // namespace sigrep::python
