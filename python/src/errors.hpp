#pragma once

namespace sigrep::python {

/// Makes the library's exceptions arrive as their namesakes in sigrep/_errors.py.
void translate_errors();

}  // namespace sigrep::python
