#include "errors.hpp"
#include "paths/bindings.hpp"

NB_MODULE(paths, module) {
  using namespace sigrep::python;
  import_numpy();
  translate_errors();
  bind_signatures(module);
  bind_windows(module);
  bind_algebra(module);
  bind_transforms(module);
  bind_names(module);
  bind_encoders(module);
  bind_streams(module);
  bind_reservoirs(module);
  bind_kernels(module);
}
