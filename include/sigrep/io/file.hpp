#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <random>
#include <sigrep/core/error.hpp>
#include <string>
#include <string_view>
#include <system_error>

#include <unistd.h>

namespace sigrep::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// Throws the system's reason for the call that just failed, unless `succeeded`.
inline void check_system(bool succeeded, const std::filesystem::path& file, const char* action) {
  if (succeeded) return;
  const int code = errno;
  fail(file.string(), ": cannot ", action, ": ", std::generic_category().message(code));
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// The largest file that a reader takes: 16 GiB.
inline constexpr std::size_t max_file_bytes = std::size_t{1} << 34;

/// The bytes of a file or a pipe.
inline std::string read_file(const std::filesystem::path& file) {
  const detail::FileHandle input(std::fopen(file.c_str(), "rb"));
  detail::check_system(input != nullptr, file, "open");
  const auto check_size = [&](std::size_t size) {
    require(size <= max_file_bytes, file.string(), ": larger than the limit of ",
            max_file_bytes >> 30, " GiB");
    return size;
  };
  std::string bytes;
  if (is_regular_file(file)) bytes.reserve(check_size(file_size(file)));
  std::array<char, 16384> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), input.get())) {
    check_size(bytes.size() + count);
    bytes.append(block.data(), count);
  }
  detail::check_system(std::ferror(input.get()) == 0, file, "read");
  return bytes;
}

/// Writes the parts, end to end, atomically: whatever fails, `file` is either as it was or
/// complete. A symbolic link is followed, and an existing file keeps its permissions.
inline void write_file(const std::filesystem::path& file,
                       std::initializer_list<std::string_view> parts) {
  namespace fs = std::filesystem;
  const bool replaces = fs::exists(file);
  require(!replaces || fs::is_regular_file(file), file.string(),
          ": cannot write: it is not a regular file");
  const fs::path target = replaces ? fs::canonical(file) : file;
  const fs::path draft = concat(target.string(), '.', std::random_device()(), ".part");
  const detail::FileHandle output(std::fopen(draft.c_str(), "wbx"));
  const auto check = [&](bool succeeded) { detail::check_system(succeeded, file, "write"); };
  check(output != nullptr);
  try {
    if (replaces) fs::permissions(draft, fs::status(target).permissions());
    for (const std::string_view part : parts) {
      check(part.empty() || std::fwrite(part.data(), part.size(), 1, output.get()) == 1);
    }
    check(std::fflush(output.get()) == 0 && fsync(fileno(output.get())) == 0);
    check(std::rename(draft.c_str(), target.c_str()) == 0);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

}  // namespace sigrep::io
