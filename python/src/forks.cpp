// A module that is first loaded in a forked worker has missed the fork, so it asks Linux.

#include <fstream>
#include <sigrep/core/parallel.hpp>
#include <string>

#if defined(_OPENMP) && defined(__linux__)
namespace {

/// Reads the flag "forked but did not exec" from the ninth field; see proc_pid_stat(5).
bool was_forked() {
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));  // the name may hold spaces
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned flags = 0;
  fields >> flags;
  return (flags & 0x40U) != 0;
}

[[maybe_unused]] const bool noted = sigrep::detail::is_fork = was_forked();

}  // namespace
#endif
