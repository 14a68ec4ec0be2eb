#include <sigrep/core/lanes.hpp>

#include <nanobind/nanobind.h>

#include "errors.hpp"

NB_MODULE(paths, module) {
  sigrep::python::translate_errors();
  module.attr("vector_bytes") = sigrep::vector_bytes;
}
