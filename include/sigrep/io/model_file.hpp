#pragma once

#include <cstddef>
#include <cstring>
#include <filesystem>
#include <sigrep/core/fields.hpp>
#include <sigrep/io/safetensors.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace sigrep::detail {

template <class T>
concept NumberField = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept MatrixField = requires(T& field) { field(field.rows(), field.cols()); };

/// The type of the numbers in a field: a number or enum, an Eigen matrix, or a contiguous list.
template <class Field>
constexpr Element element_in() {
  if constexpr (std::is_enum_v<Field>) {
    return element_of<std::underlying_type_t<Field>>;
  } else if constexpr (NumberField<Field>) {
    return element_of<Field>;
  } else {
    static_assert(
        requires { typename Field::value_type; },
        "sigrep: a field is a number, an Eigen matrix, a list of numbers, or has fields");
    return element_in<std::remove_const_t<typename Field::value_type>>();
  }
}

template <class Field>
io::Shape shape_of(const Field& field) {
  if constexpr (NumberField<Field>) {
    return {};
  } else if constexpr (!MatrixField<Field>) {
    return {std::ssize(field)};
  } else if constexpr (Field::ColsAtCompileTime == 1) {
    return {field.rows()};
  } else {
    return {field.rows(), field.cols()};
  }
}

/// Calls `use(number)` for each number of a field, in C order.
template <class Field, class Use>
void for_each_number(Field& field, Use&& use) {
  if constexpr (NumberField<Field>) {
    use(field);
  } else if constexpr (MatrixField<Field>) {
    for (Index row = 0; row < field.rows(); ++row) {
      for (Index col = 0; col < field.cols(); ++col) use(field(row, col));
    }
  } else {
    for (auto& number : field) use(number);
  }
}

/// Whether a field is an empty container that can take this shape; with `commit` it does take it.
template <class Field>
bool grows_to(Field& field, const io::Shape& shape, bool commit) {
  if constexpr (requires { field.shrink_to_fit(); }) {
    if (!field.empty() || shape.size() != 1) return false;
    if (commit) field.resize(static_cast<std::size_t>(shape[0]));
    return true;
  } else if constexpr (std::is_base_of_v<Eigen::PlainObjectBase<Field>, Field>) {
    if (field.size() != 0 || shape.size() != shape_of(field).size()) return false;
    const Index cols = shape.size() == 2 ? shape[1] : 1;
    const auto allows = [](Index fixed, Index size) { return fixed < 0 || fixed == size; };
    if (!allows(Field::RowsAtCompileTime, shape[0]) || !allows(Field::ColsAtCompileTime, cols)) {
      return false;
    }
    if (commit) field.resize(shape[0], cols);
    return true;
  }
  return false;
}

/// Throws unless the file has a tensor that fits `field`. A const number must equal the stored one.
template <class Field>
void check_field(io::TensorFile& file, const std::string& name, Field& field) {
  const std::string place = concat(file.name(), ": the file is for another type: ", shown(name));
  const auto found = file.tensors().find(name);
  require(found != file.tensors().end(), place, " is missing");
  const TensorEntry& entry = found->second;
  constexpr Element element = element_in<std::remove_const_t<Field>>();
  require(entry.element == element, place, " is ", dtype_name(entry.element), ", expected ",
          dtype_name(element));
  bool fits = entry.shape == shape_of(field);
  if constexpr (!NumberField<Field>) fits = fits || grows_to(field, entry.shape, false);
  require(fits, place, " has the shape ", shown(entry.shape), ", expected ",
          shown(shape_of(field)));
  if constexpr (std::is_const_v<Field>) {
    require(file.bytes(entry) == bytes_of(&field, 1), place, " is ",
            file.read<double>(name).values[0], ", expected ", static_cast<double>(field));
  }
}

template <class Field>
void assign_field(Field& field, const io::Shape& shape, const std::string& bytes) {
  if constexpr (!NumberField<Field>) grows_to(field, shape, true);
  const char* from = bytes.data();
  for_each_number(field, [&]<class T>(T& number) {
    if constexpr (std::is_same_v<T, bool>) {
      number = *from != 0;
    } else {
      std::memcpy(&number, from, sizeof(T));
    }
    from += sizeof(T);
  });
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// Writes a model, a training state, a stream or a filter to a safetensors file, atomically.
template <HasFields T>
void save(const std::filesystem::path& file, const T& object, const Metadata& metadata = {}) {
  detail::TensorEntries entries;
  std::string data;
  for_each_field(object, [&]<class Field>(const std::string& name, const Field& field) {
    const std::size_t offset = data.size();
    detail::for_each_number(field,
                            [&](const auto& number) { data += detail::bytes_of(&number, 1); });
    const detail::TensorEntry entry{detail::element_in<Field>(), detail::shape_of(field), offset,
                                    data.size() - offset};
    require(entries.emplace(name, entry).second, "save: two fields are named ", name);
  });
  detail::write_safetensors(file, entries, data, metadata);
}

/// Restores `object` bit for bit. The file must hold exactly its fields, with their types and
/// shapes; if it does not, this throws and `object` stays as it was.
template <HasFields T>
void load(TensorFile& file, T& object) {
  Metadata contents;
  for_each_field(object, [&](const std::string& name, auto& field) {
    detail::check_field(file, name, field);
    contents[name];
  });
  for (const auto& [name, entry] : file.tensors()) {
    require(contents.contains(name), file.name(),
            ": the file is for another type: ", detail::shown(name), " has no place in this one");
  }
  for (auto& [name, bytes] : contents) bytes = file.bytes(file.tensors().at(name));
  for_each_field(object, [&]<class Field>(const std::string& name, Field& field) {
    if constexpr (!std::is_const_v<Field>) {
      detail::assign_field(field, file.tensors().at(name).shape, contents.at(name));
    }
  });
}

/// The same for a file by name. Returns its metadata.
template <HasFields T>
Metadata load(const std::filesystem::path& file, T& object) {
  TensorFile tensors(file);
  load(tensors, object);
  return tensors.metadata();
}

/// A default-constructed T, restored from `file`.
template <HasFields T>
  requires std::default_initializable<T>
T load(const std::filesystem::path& file) {
  T object;
  load(file, object);
  return object;
}

}  // namespace sigrep::io
