#pragma once

#include <algorithm>
#include <sigrep/core/error.hpp>
#include <sigrep/core/scalar.hpp>
#include <type_traits>

namespace example {

/// The first of the ascending `Sizes` that holds `channels`. Past the last it throws a message that
/// names the caller's line, which is the one to edit.
template <int... Sizes>
int compiled_size(sigrep::Index channels, const char* file = __builtin_FILE(),
                  int line = __builtin_LINE()) {
  for (const int size : {Sizes...}) {
    if (channels <= size) return size;
  }
  sigrep::fail("the data has ", channels, " channels, and this program is compiled for up to ",
               std::max({Sizes...}), "; add a larger size at ", file, ':', line);
}

/// Calls `body(size)` with compiled_size as a std::integral_constant, so `size()` is a template
/// argument. The body pads its data up to that size with masked or zero channels.
template <int... Sizes, class Body>
void dispatch_channels(sigrep::Index channels, Body&& body, const char* file = __builtin_FILE(),
                       int line = __builtin_LINE()) {
  const int size = compiled_size<Sizes...>(channels, file, line);
  ((size == Sizes ? void(body(std::integral_constant<int, Sizes>{})) : void()), ...);
}

}  // namespace example
