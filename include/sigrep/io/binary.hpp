#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sigrep/core/error.hpp>
#include <sigrep/io/file.hpp>
#include <sstream>
#include <string>

namespace sigrep::io {

/// A binary file, or bytes in memory. It is read piece by piece, each after a check that it exists,
/// so a false length cannot cause a large allocation.
class BinaryInput {
 public:
  /// Opens `file`.
  explicit BinaryInput(const std::filesystem::path& file)
      : stream_(std::make_unique<std::ifstream>(file, std::ios::binary)), name_(file.string()) {
    detail::check_system(stream_->good(), file, "open");
    require(is_regular_file(file), name_, ": cannot read: it is not a regular file");
    size_ = file_size(file);
  }

  /// Reads from `bytes`; `name` is what messages call them.
  BinaryInput(const std::string& bytes, std::string name)
      : stream_(std::make_unique<std::istringstream>(bytes)),
        name_(std::move(name)),
        size_(bytes.size()) {}

  /// What messages call the input.
  const std::string& name() const { return name_; }

  /// How many bytes lie before the next read.
  std::size_t position() const { return position_; }

  /// How many bytes are left.
  std::size_t remaining() const { return size_ - position_; }

  /// Moves to a position within the input.
  void seek(std::size_t position) {
    position_ = position;
    stream_->seekg(static_cast<std::streamoff>(position));
  }

  /// Throws unless `count` more bytes exist.
  void expect(std::size_t count) const {
    require(count <= remaining(), name_, ": the file is truncated: ", count,
            " bytes should follow byte ", position_, ", and ", remaining(), " do");
  }

  /// Throws unless exactly `count` more bytes exist.
  void expect_exactly(std::size_t count) const {
    expect(count);
    require(count == remaining(), name_, ": the file is corrupt: ", remaining() - count,
            " bytes follow the end of its data");
  }

  /// The next `count` bytes.
  std::string read(std::size_t count) {
    expect(count);
    std::string bytes(count, '\0');
    stream_->read(bytes.data(), static_cast<std::streamsize>(count));
    require(stream_->good(), name_, ": cannot read at byte ", position_);
    position_ += count;
    return bytes;
  }

  /// The next little-endian unsigned integer, of up to 8 bytes.
  std::uint64_t read_unsigned(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, read(bytes).data(), bytes);
    return value;
  }

  /// Calls `use(block)` for the next `count` bytes, 64 KiB at a time.
  template <class Use>
  void read_blocks(std::size_t count, Use&& use) {
    for (std::size_t done = 0; done < count;) {
      std::string block = read(std::min<std::size_t>(count - done, 1 << 16));
      done += block.size();
      use(block);
    }
  }

 private:
  std::unique_ptr<std::istream> stream_;
  std::string name_;
  std::size_t size_ = 0;
  std::size_t position_ = 0;
};

}  // namespace sigrep::io
