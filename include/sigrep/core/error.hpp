#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace sigrep {

/// The base of all that sigrep throws. A message names the argument, the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Data or options that cannot be used.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

/// A computation on valid input left the range of its scalar.
class Divergence : public Error {
 public:
  using Error::Error;
};

/// The parts, each written as `operator<<` writes it in the classic locale, whatever the global
/// one.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Throws a `Kind` whose message is the parts, joined.
template <class Kind = InvalidInput, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Kind(concat(parts...));
}

/// Throws InvalidInput unless `condition` holds. The message is built only on failure.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

}  // namespace sigrep
