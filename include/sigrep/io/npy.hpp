#pragma once

#include <charconv>
#include <cstddef>
#include <filesystem>
#include <sigrep/io/array.hpp>
#include <sigrep/io/binary.hpp>
#include <sigrep/io/file.hpp>
#include <sigrep/io/text.hpp>
#include <string>
#include <string_view>

namespace sigrep::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  Element element;
  bool big_endian = false;
  bool fortran_order = false;
  io::Shape shape;
};

/// Reads the Python literal {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }.
inline NpyHeader parse_npy_header(std::string literal, const std::string& name) {
  std::erase_if(literal, [](unsigned char letter) { return letter <= ' '; });
  std::ranges::replace(literal, '"', '\'');
  const auto check = [&](bool sound, const char* key) {
    require(sound, name, ": the file is corrupt: its header has no valid '", key, "'");
  };
  const auto after = [&](const char* key) {
    const std::string label = concat('\'', key, "':");
    const std::size_t at = literal.find(label);
    check(at != literal.npos, key);
    return std::string_view(literal).substr(at + label.size());
  };
  NpyHeader header;
  std::string_view type = after("descr");
  consume(type, "u");  // Python 2 marks Unicode strings with u, and long integers with L
  if (type.size() >= 5 && type[0] == '\'' && type[4] == '\'' && is_digit(type[3]) &&
      std::string_view("<>|=").find(type[1]) != type.npos && type[2] != 'B') {
    header.element = {type[2], static_cast<std::size_t>(type[3] - '0')};
    header.big_endian = type[1] == '>';
  }
  require(visit_element(header.element, [](auto) {}), name, ": the dtype ",
          shown(type.substr(0, type.find(','))), " is not a real number type");
  header.fortran_order = after("fortran_order").starts_with("True");
  check(header.fortran_order || after("fortran_order").starts_with("False"), "fortran_order");
  std::string_view shape = after("shape");
  check(consume(shape, "("), "shape");
  while (!consume(shape, ")")) {
    Index& extent = header.shape.emplace_back();
    const auto [end, error] = std::from_chars(shape.data(), shape.data() + shape.size(), extent);
    shape.remove_prefix(static_cast<std::size_t>(end - shape.data()));
    consume(shape, "L");
    check(error == std::errc() && (consume(shape, ",") || shape.starts_with(')')), "shape");
  }
  return header;
}

inline NpyHeader read_npy_header(io::BinaryInput& input) {
  const std::string& name = input.name();
  require(input.remaining() >= npy_magic.size() && input.read(npy_magic.size()) == npy_magic, name,
          ": not a .npy file");
  const auto version = input.read_unsigned(2);
  require(version >= 1 && version <= 3, name, ": .npy version ", version % 256, '.', version / 256,
          " is not one of 1.0, 2.0 and 3.0");
  const auto length = input.read_unsigned(version == 1 ? 2 : 4);
  require(length <= 65535, name, ": the header is longer than the limit of 65535 bytes");
  return parse_npy_header(input.read(length), name);
}

inline void write_npy(const std::filesystem::path& file, const NpyHeader& header,
                      std::string_view data) {
  require(checked_bytes(header.shape, header.element, file.string()) == data.size(), file.string(),
          ": the values do not fill the shape ", shown(header.shape));
  std::string literal = concat("{'descr': '<", header.element.kind, header.element.bytes,
                               "', 'fortran_order': ", header.fortran_order ? "True" : "False",
                               ", 'shape': ", shown(header.shape), ", }");
  literal.append(63 - (literal.size() + 10) % 64, ' ') += '\n';  // data starts at a multiple of 64
  const std::array<std::uint16_t, 2> version_and_length{1,
                                                        static_cast<std::uint16_t>(literal.size())};
  io::write_file(file, {npy_magic, bytes_of(version_and_length.data(), 2), literal, data});
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// Reads a NumPy array of any real dtype, byte order and memory order, and converts it to T.
template <Real T>
Array<T> read_npy(BinaryInput input) {
  const detail::NpyHeader header = detail::read_npy_header(input);
  const Shape& shape = header.shape;
  input.expect_exactly(detail::checked_bytes(shape, header.element, input.name()));
  const std::size_t count = input.remaining() / header.element.bytes;
  Array<T> array{shape, std::vector<T>(count)};

  // An odometer over the file's order, fastest axis first, that tracks the place in C order.
  struct Axis {
    Index extent, stride, index;
  };
  std::vector<Axis> axes;
  Index stride = 1;
  for (auto extent = shape.rbegin(); extent != shape.rend(); stride *= *extent++) {
    if (*extent > 1) axes.push_back({*extent, stride, 0});
  }
  if (header.fortran_order) std::ranges::reverse(axes);
  Index place = 0;
  detail::read_elements<T>(input, header.element, header.big_endian, count, [&](T value) {
    array.values.data()[place] = value;
    for (Axis& axis : axes) {
      place += axis.stride;
      if (++axis.index < axis.extent) break;
      place -= axis.extent * axis.stride;
      axis.index = 0;
    }
  });
  return array;
}

/// The same for a file.
template <Real T>
Array<T> read_npy(const std::filesystem::path& file) {
  return read_npy<T>(BinaryInput(file));
}

/// Writes an array in C order, atomically.
template <Real T>
void write_npy(const std::filesystem::path& file, const Array<T>& array) {
  detail::write_npy(file, {detail::element_of<T>, false, false, array.shape},
                    detail::bytes_of(array.values.data(), std::ssize(array.values)));
}

/// Writes an Eigen expression, atomically, with two axes and in its own memory order.
template <class Derived>
  requires Real<typename Derived::Scalar>
void write_npy(const std::filesystem::path& file, const Eigen::DenseBase<Derived>& matrix) {
  const auto& plain = matrix.eval();
  const bool fortran_order = !std::remove_cvref_t<decltype(plain)>::IsRowMajor;
  detail::write_npy(file,
                    {detail::element_of<typename Derived::Scalar>,
                     false,
                     fortran_order,
                     {plain.rows(), plain.cols()}},
                    detail::bytes_of(plain.data(), plain.size()));
}

}  // namespace sigrep::io
