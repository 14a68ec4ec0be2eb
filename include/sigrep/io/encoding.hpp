#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <sigrep/core/error.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>

#include <iconv.h>

namespace sigrep::io {

/// `bytes` in the named `encoding`, which is any that iconv knows, as UTF-8. `name` is what
/// messages call them. Throws if they are not text in that encoding.
inline std::string to_utf8(std::string_view bytes, const std::string& encoding,
                           std::string_view name = "text") {
  const std::size_t capacity = 4 * bytes.size();  // pages that stay unused cost nothing
  const std::unique_ptr<char[]> text(new char[capacity]);
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  require(reinterpret_cast<std::intptr_t>(converter) != -1, name, ": the encoding ",
          detail::shown(encoding), " is unknown; `iconv -l` lists the names");
  char* from = const_cast<char*>(bytes.data());  // iconv only reads it
  char* to = text.get();
  std::size_t unread = bytes.size(), room = capacity;
  iconv(converter, &from, &unread, &to, &room);
  iconv(converter, nullptr, nullptr, &to, &room);  // the letter that it may hold back for an accent
  iconv_close(converter);
  char* end = std::find(text.get(), to, '\0');
  if (unread > 0 || end != to) {
    fail(name, ", line ", std::count(text.get(), end, '\n') + 1, ": the text is not ", encoding,
         "; save it as UTF-8, or state the encoding");
  }
  return {text.get(), end};
}

}  // namespace sigrep::io

namespace sigrep::detail {

/// `text` without its BOM. Throws unless it is UTF-8.
inline std::string_view checked_utf8(std::string_view text, std::string_view name) {
  unsigned char bits = 0;  // the top one stays clear for the bytes 1 to 127, which need no check
  for (const char byte : text) bits |= static_cast<unsigned char>(byte | (byte - 1));
  if (bits > 127) io::to_utf8(text, "UTF-8", name);
  consume(text, "\xEF\xBB\xBF");
  return text;
}

}  // namespace sigrep::detail
