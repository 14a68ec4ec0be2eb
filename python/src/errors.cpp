#include "errors.hpp"

#include <cstring>
#include <exception>
#include <sigrep/core/error.hpp>

#include <nanobind/nanobind.h>

namespace sigrep::python {
namespace {

namespace nb = nanobind;

void raise_as(const char* name, const Error& error) {
  const nb::object kind = nb::module_::import_("sigrep._errors").attr(name);
  // A message may quote a file that is not UTF-8.
  const nb::bytes message(error.what(), std::strlen(error.what()));
  PyErr_SetObject(kind.ptr(), message.attr("decode")("utf-8", "replace").ptr());
}

}  // namespace

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InvalidInput& error) {
      raise_as("InvalidInput", error);
    } catch (const Divergence& error) {
      raise_as("Divergence", error);
    } catch (const Error& error) {
      raise_as("Error", error);
    }
  });
}

}  // namespace sigrep::python
