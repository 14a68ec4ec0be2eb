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

namespace detail {

/// What `write(stream, parts)` writes. A stream is slow to compile, so all messages share this one.
[[gnu::noinline]] inline std::string written_text(void (*write)(std::ostream&, const void*),
                                                  const void* parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  write(text, parts);
  return text.str();
}

}  // namespace detail

/// The parts, each written as `operator<<` writes it in the classic locale, whatever the global
/// one.
template <class... Parts>
std::string concat(const Parts&... parts) {
  const auto write = [&](std::ostream& text) { (void)(text << ... << parts); };
  return detail::written_text(
      [](std::ostream& text, const void* from) { (*static_cast<decltype(write)*>(from))(text); },
      &write);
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
