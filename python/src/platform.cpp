// What the package must know before it loads a part. This is compiled for the baseline.

#include <nanobind/nanobind.h>

namespace nb = nanobind;

NB_MODULE(_platform, module) {   // NOLINT(performance-unnecessary-value-param): the macro's
  nb::set_leak_warnings(false);  // for all parts: users may keep objects until the end
  nb::list supported;            // from the narrowest
  supported.append("baseline");
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    supported.append("avx2");
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
      supported.append("avx512");
    }
  }
#endif
  module.attr("supported_sets") = supported;
  module.attr("built_sets") = nb::str(SIGREP_BUILT_SETS).attr("split")();
  module.attr("version") = SIGREP_VERSION;
}
