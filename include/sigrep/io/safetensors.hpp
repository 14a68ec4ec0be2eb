#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <sigrep/core/fields.hpp>
#include <sigrep/io/array.hpp>
#include <sigrep/io/binary.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sigrep::io {

/// Text that travels with the tensors, such as a model's channel names. It must be UTF-8.
using Metadata = std::map<std::string, std::string>;

/// The version of the files that `save` writes, and the newest that `load` reads.
inline constexpr int format_version = fields_version;

/// The longest JSON header of a safetensors file: 4 MiB.
inline constexpr std::size_t max_header_bytes = 1 << 22;

}  // namespace sigrep::io

namespace sigrep::detail {

inline constexpr const char* version_key = "sigrep.version";
inline constexpr const char* checksum_key = "sigrep.checksum";

/// A tensor's type and shape, and where its bytes are.
struct TensorEntry {
  Element element;
  io::Shape shape;
  std::size_t offset = 0, bytes = 0;
};
using TensorEntries = std::map<std::string, TensorEntry>;

/// F32, I64, U8, BOOL and so on.
inline std::string dtype_name(Element element) {
  if (element.kind == 0) return "of an unsupported dtype";
  if (element.kind == 'b') return "BOOL";
  if (element.kind == 'B') return "BF16";
  return static_cast<char>(element.kind - 'a' + 'A') + std::to_string(8 * element.bytes);
}

/// 64-bit FNV-1a over the metadata and then the tensors, both in the order of their names, so that
/// another writer may lay the file out differently. `feed(entry, add)` supplies a tensor's bytes.
template <class Feed>
std::string checksum(const io::Metadata& metadata, const TensorEntries& entries, Feed&& feed) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  const auto add = [&](std::string_view bytes) {
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  };
  for (const auto& [key, value] : metadata) {
    if (key != checksum_key) add(concat(key, '\0', value, '\0'));
  }
  for (const auto& [name, entry] : entries) {
    add(concat(name, '\0', dtype_name(entry.element), '\0'));
    add(bytes_of(entry.shape.data(), std::ssize(entry.shape)));
    feed(entry, add);
  }
  return std::to_string(hash);
}

/// A whole file of the entries, whose offsets point into `data`, with the version and the checksum.
inline std::string safetensors_bytes(const std::string& file, const TensorEntries& entries,
                                     std::string_view data, io::Metadata metadata) {
  const auto bytes = [&](const TensorEntry& entry) {
    return data.substr(entry.offset, entry.bytes);
  };
  metadata[version_key] = std::to_string(io::format_version);
  metadata[checksum_key] =
      checksum(metadata, entries, [&](const TensorEntry& entry, auto add) { add(bytes(entry)); });
  nlohmann::json header{{"__metadata__", metadata}};
  std::string body;
  for (const std::size_t width : {8U, 4U, 2U, 1U}) {  // widest first, so every tensor is aligned
    for (const auto& [name, entry] : entries) {
      if (entry.element.bytes != width) continue;
      header[name] = {{"dtype", dtype_name(entry.element)},
                      {"shape", entry.shape},
                      {"data_offsets", {body.size(), body.size() + entry.bytes}}};
      body += bytes(entry);
    }
  }
  std::string text;
  try {
    text = header.dump();
  } catch (const nlohmann::json::type_error&) {
    fail(file, ": cannot write: a name or the metadata is not UTF-8");
  }
  text.append((8 - text.size() % 8) % 8, ' ');
  const std::uint64_t length = text.size();
  require(length <= io::max_header_bytes, file, ": cannot write: the header is past the limit of ",
          io::max_header_bytes, " bytes");
  return std::string(bytes_of(&length, 1)).append(text).append(body);
}

inline TensorEntry parse_entry(const nlohmann::json& json, const std::string& place) {
  const auto whole_numbers = [&](const char* key) {
    const nlohmann::json& list = json.at(key);
    require(list.is_array() && std::all_of(list.begin(), list.end(),
                                           [](const auto& n) { return n.is_number_unsigned(); }),
            place, ": the file is corrupt: ", key, " is not a list of whole numbers");
    return list.get<io::Shape>();
  };
  const auto dtype = json.at("dtype").get<std::string>();
  TensorEntry entry;
  for (const char kind : {'f', 'i', 'u', 'b', 'B'}) {
    for (const std::size_t width : {1U, 2U, 4U, 8U}) {
      const Element element{kind, width};
      if (dtype_name(element) == dtype && visit_element(element, [](auto) {})) {
        entry.element = element;
      }
    }
  }
  // A tensor of another dtype, such as F8_E4M3, has only its bytes, and does not hinder the rest.
  const bool opaque = entry.element.kind == 0;
  if (opaque) entry.element.bytes = 1;
  entry.shape = whole_numbers("shape");
  const std::size_t bytes = checked_bytes(entry.shape, entry.element, place);
  const io::Shape range = whole_numbers("data_offsets");
  const bool ordered = range.size() == 2 && range[0] >= 0 && range[1] >= range[0];
  entry.bytes = ordered ? static_cast<std::size_t>(range[1] - range[0]) : 0;
  require(ordered && (opaque || entry.bytes == bytes), place,
          ": the file is corrupt: data_offsets does not fit the shape ", shown(entry.shape));
  entry.offset = static_cast<std::size_t>(range[0]);
  return entry;
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// A safetensors file from any writer, open for reading.
class TensorFile {
 public:
  /// Checks the header, the layout, and the version and checksum if the file has them.
  explicit TensorFile(BinaryInput input) : input_(std::move(input)) {
    read_header();
    if (const auto stated = metadata_.find(detail::version_key); stated != metadata_.end()) {
      for (version_ = format_version; stated->second != std::to_string(version_); --version_) {
        require(version_ > 1, name(), ": format version ", detail::shown(stated->second),
                " needs a newer sigrep; this one reads up to version ", format_version);
      }
    }
    check_layout();
    const auto sum = metadata_.find(detail::checksum_key);
    if (sum == metadata_.end()) return;
    const auto feed = [&](const detail::TensorEntry& entry, auto add) {
      at(entry).read_blocks(entry.bytes, add);
    };
    require(sum->second == detail::checksum(metadata_, entries_, feed), name(),
            ": the file is corrupt: its checksum does not match its contents");
  }

  /// The same for a file.
  explicit TensorFile(const std::filesystem::path& file) : TensorFile(BinaryInput(file)) {}

  /// What messages call the file.
  const std::string& name() const { return input_.name(); }

  /// The format version. A file that states none counts as version 1.
  int version() const { return version_; }

  /// The text in the header.
  const Metadata& metadata() const { return metadata_; }

  /// The tensors by name, each with its `shape`.
  const detail::TensorEntries& tensors() const { return entries_; }

  /// The stored bytes of one of `tensors()`.
  std::string bytes(const detail::TensorEntry& entry) { return at(entry).read(entry.bytes); }

  /// One tensor, converted to T.
  template <Real T>
  Array<T> read(const std::string& tensor) {
    const auto found = entries_.find(tensor);
    require(found != entries_.end(), name(), ": no tensor is named ", detail::shown(tensor));
    const detail::TensorEntry& entry = found->second;
    require(entry.element.kind != 0, name(), ": the tensor ", detail::shown(tensor), " is ",
            detail::dtype_name(entry.element));
    const std::size_t count = entry.bytes / entry.element.bytes;
    Array<T> array{entry.shape, {}};
    array.values.reserve(count);
    detail::read_elements<T>(at(entry), entry.element, false, count,
                             [&](T value) { array.values.push_back(value); });
    return array;
  }

 private:
  BinaryInput& at(const detail::TensorEntry& entry) {
    input_.seek(data_start_ + entry.offset);
    return input_;
  }

  void read_header() {
    const std::uint64_t length = input_.read_unsigned(8);
    require(length > 0 && length < std::uint64_t{1} << 32 && input_.read(1) == "{", name(),
            ": not a safetensors file");
    require(length <= max_header_bytes, name(), ": the header is past the limit of ",
            max_header_bytes, " bytes");
    try {
      const auto header = nlohmann::json::parse('{' + input_.read(length - 1));
      for (const auto& [key, value] : header.get_ref<const nlohmann::json::object_t&>()) {
        if (key == "__metadata__") {
          if (!value.is_null()) metadata_ = value.get<Metadata>();
        } else {
          entries_[key] = detail::parse_entry(value, name() + ", tensor " + detail::shown(key));
        }
      }
    } catch (const nlohmann::json::exception& error) {
      fail(name(), ": the file is corrupt: its header is not valid: ",
           std::string_view(error.what()).substr(0, 200));
    }
    data_start_ = input_.position();
  }

  // The format allows neither holes nor overlaps.
  void check_layout() const {
    std::vector<std::pair<std::size_t, std::size_t>> ranges;
    for (const auto& [tensor, entry] : entries_) ranges.emplace_back(entry.offset, entry.bytes);
    std::ranges::sort(ranges);
    std::size_t end = 0;
    for (const auto& [offset, bytes] : ranges) {
      require(offset == end, name(), ": the file is corrupt: its tensors overlap or leave a gap");
      end += bytes;
    }
    input_.expect_exactly(end);
  }

  BinaryInput input_;
  int version_ = 1;
  std::size_t data_start_ = 0;
  Metadata metadata_;
  detail::TensorEntries entries_;
};

}  // namespace sigrep::io
