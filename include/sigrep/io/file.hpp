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

#include <fcntl.h>
#include <sys/stat.h>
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

/// Makes a rename in `folder` survive a power cut. A folder that may not be read, or whose file
/// system cannot sync one (EINVAL), is no failure.
inline bool sync_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return errno == EACCES;
  const bool synced = fsync(descriptor) == 0 || errno == EINVAL;
  close(descriptor);
  return synced;
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// The largest file that a reader takes: 16 GiB.
inline constexpr std::size_t max_file_bytes = std::size_t{1} << 34;

/// The rest of an open stream, such as `stdin`; `name` is what messages call it.
inline std::string read_stream(std::FILE* input, const std::string& name) {
  const auto check_size = [&](std::size_t size) {
    require(size <= max_file_bytes, name, ": larger than the limit of ", max_file_bytes >> 30,
            " GiB");
    return size;
  };
  std::string bytes;
  if (struct stat status{}; fstat(fileno(input), &status) == 0 && S_ISREG(status.st_mode)) {
    bytes.reserve(check_size(static_cast<std::size_t>(status.st_size)));
  }
  std::array<char, 16384> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), input)) {
    check_size(bytes.size() + count);
    bytes.append(block.data(), count);
  }
  detail::check_system(std::ferror(input) == 0, name, "read");
  return bytes;
}

/// The bytes of a file or a pipe.
inline std::string read_file(const std::filesystem::path& file) {
  const detail::FileHandle input(std::fopen(file.c_str(), "rb"));
  detail::check_system(input != nullptr, file, "open");
  return read_stream(input.get(), file.string());
}

/// The absolute path that `write_file` makes or replaces: `file` with all links followed, even one
/// that leads to no file yet. Throws if it is not a place for a regular file.
inline std::filesystem::path write_target(const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  const auto check = [&](bool holds, const char* cause) {
    require(holds, file.string(), ": cannot write: ", cause);
  };
  std::error_code error;
  fs::path target = fs::absolute(file, error);
  for (int links = 0;; ++links) {
    const fs::path folder = fs::canonical(target.parent_path(), error);
    check(!error, "its folder is missing or closed");
    // /dev/stdout leads here. Replacing the file behind it would destroy what the stream holds.
    check(folder != "/dev/fd" &&
              !(folder.string().starts_with("/proc/") && folder.filename() == "fd"),
          "it is an open stream, not a regular file");
    target = folder / target.filename();
    if (!fs::is_symlink(target, error)) break;
    check(links < 40, "its links form a loop");
    target = folder / fs::read_symlink(target);
  }
  check(!fs::exists(target, error) || fs::is_regular_file(target), "it is not a regular file");
  return target;
}

/// Writes the parts, end to end, atomically: whatever fails, `file` is either as it was or
/// complete. A symbolic link is followed, and an existing file keeps its permissions.
inline void write_file(const std::filesystem::path& file,
                       std::initializer_list<std::string_view> parts) {
  namespace fs = std::filesystem;
  const fs::path target = write_target(file);
  const fs::path draft = concat(target.string(), '.', std::random_device()(), ".part");
  const detail::FileHandle output(std::fopen(draft.c_str(), "wbx"));
  const auto check = [&](bool succeeded) { detail::check_system(succeeded, file, "write"); };
  check(output != nullptr);
  try {
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    for (const std::string_view part : parts) {
      check(part.empty() || std::fwrite(part.data(), part.size(), 1, output.get()) == 1);
    }
    check(std::fflush(output.get()) == 0 && fsync(fileno(output.get())) == 0);
    check(std::rename(draft.c_str(), target.c_str()) == 0);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
  check(detail::sync_folder(target.parent_path()));
}

}  // namespace sigrep::io
