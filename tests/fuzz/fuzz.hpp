#pragma once

#include <cstddef>
#include <cstdint>
#include <sigrep/core/error.hpp>
#include <string>

/// Runs a reader on the bytes. Only InvalidInput may come out of it: any other exception, like a
/// sanitizer's report, stops the fuzzer.
template <class Read>
int fuzz(const std::uint8_t* data, std::size_t size, Read read) {
  try {
    read(std::string(data, data + size));
    return 0;
  } catch (const sigrep::InvalidInput&) {
    return 0;
  }
}
