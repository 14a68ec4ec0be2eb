#pragma once

#include <cstddef>
#include <cstring>
#include <filesystem>
#include <set>
#include <sigrep/core/fields.hpp>
#include <sigrep/io/safetensors.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace sigrep::detail {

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

/// Whether a field is an empty container that can take this shape.
template <class Field>
bool grows_to(const Field& field, const io::Shape& shape) {
  if constexpr (requires(Field list) { list.shrink_to_fit(); }) {
    return field.empty() && shape.size() == 1;
  } else if constexpr (std::is_base_of_v<Eigen::PlainObjectBase<Field>, Field>) {
    if (field.size() != 0 || shape.size() != shape_of(field).size()) return false;
    const auto allows = [](Index fixed, Index size) { return fixed < 0 || fixed == size; };
    return allows(Field::RowsAtCompileTime, shape[0]) &&
           allows(Field::ColsAtCompileTime, shape.size() == 2 ? shape[1] : 1);
  }
  return false;
}

/// The fields of an object as tensors, whose offsets point into `data`.
struct PackedFields {
  TensorEntries entries;
  std::string data;

  template <HasFields T>
  explicit PackedFields(const T& object) {
    for_each_field(object, [&]<class Field>(const std::string& name, const Field& field) {
      const std::size_t offset = data.size();
      for_each_number(field, [&](const auto& number) { data += bytes_of(&number, 1); });
      const TensorEntry entry{element_in<Field>(), shape_of(field), offset, data.size() - offset};
      require(entries.emplace(name, entry).second, "save: two fields are named ", name);
    });
  }
};

/// Returns the file's tensor for `field`, and throws unless it fits. A const number must equal it.
template <class Field>
const TensorEntry& fitting_tensor(io::TensorFile& file, const std::string& name, Field& field) {
  const std::string place = "the file is for another type: " + shown(name);
  const auto found = file.tensors().find(name);
  require(found != file.tensors().end(), place, " is missing");
  const TensorEntry& entry = found->second;
  constexpr Element element = element_in<std::remove_const_t<Field>>();
  require(entry.element == element, place, " is ", dtype_name(entry.element), ", expected ",
          dtype_name(element));
  bool fits = entry.shape == shape_of(field);
  if constexpr (!NumberField<Field>) fits = fits || grows_to(field, entry.shape);
  require(fits, place, " has the shape ", shown(entry.shape), ", expected ",
          shown(shape_of(field)));
  if constexpr (std::is_const_v<Field>) {
    require(file.bytes(entry) == bytes_of(&field, 1), place, " is ",
            file.read<double>(name).values[0], ", expected ", static_cast<double>(field));
  }
  return entry;
}

template <class Field>
void assign_field(Field& field, const io::Shape& shape, std::string_view bytes) {
  if constexpr (requires { field.shrink_to_fit(); }) {
    field.resize(static_cast<std::size_t>(shape[0]));
  } else if constexpr (MatrixField<Field>) {
    field.resize(shape[0], shape.size() == 2 ? shape[1] : 1);
  }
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

/// Fills the fields in their order from a file that must hold exactly them.
template <HasFields T>
void read_fields(io::TensorFile& file, T& object) {
  std::set<std::string> used;
  const auto read = [&]<class Field>(const std::string& name, Field& field) {
    const TensorEntry& entry = fitting_tensor(file, name, field);
    if constexpr (!std::is_const_v<Field>) assign_field(field, entry.shape, file.bytes(entry));
    used.insert(name);
  };
  for_each_field(object, read, "", file.version());
  for (const auto& [name, entry] : file.tensors()) {
    require(used.contains(name), "the file is for another type: ", shown(name),
            " has no place in this one");
  }
}

}  // namespace sigrep::detail

namespace sigrep::io {

/// Writes a model, a training state, a stream or a filter to a safetensors file, atomically.
template <HasFields T>
void save(const std::filesystem::path& file, const T& object, const Metadata& metadata = {}) {
  const detail::PackedFields fields(object);
  detail::write_safetensors(file, fields.entries, fields.data, metadata);
}

/// Restores `object` bit for bit. The file must hold exactly its fields, with their types and
/// shapes; if it does not, this throws and `object` stays as it was.
template <HasFields T>
void load(TensorFile& file, T& object) {
  const detail::PackedFields before(object);
  try {
    detail::read_fields(file, object);
  } catch (const InvalidInput& error) {
    for_each_field(object, [&]<class Field>(const std::string& name, Field& field) {
      if constexpr (!std::is_const_v<Field>) {
        const detail::TensorEntry& entry = before.entries.at(name);
        detail::assign_field(field, entry.shape,
                             std::string_view(before.data).substr(entry.offset));
      }
    });
    const std::string_view message = error.what();
    fail(message.starts_with(file.name() + ":") ? "" : file.name() + ": ", message);
  }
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
