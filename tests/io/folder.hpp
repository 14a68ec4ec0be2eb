#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace sigrep::test {

/// The committed sample files.
inline const std::filesystem::path samples = SIGREP_TEST_DIR "/io/data";

/// A new, empty folder that goes with this object.
struct TemporaryFolder {
  TemporaryFolder() { create_directories(path); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path / name; }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("sigrep-" + std::to_string(std::random_device()()));
};

}  // namespace sigrep::test
