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

// The visitors below are no lambdas, so that objects of different types share their instantiations.

/// The fields of an object as tensors, whose offsets point into `data`.
struct PackedFields {
  TensorEntries entries;
  std::string data;

  template <HasFields T>
  explicit PackedFields(const T& object) {
    for_each_field(object, *this);
  }

  template <class Field>
  void operator()(const std::string& name, const Field& field) {
    const std::size_t offset = data.size();
    for_each_number(field, [&](const auto& number) { data += bytes_of(&number, 1); });
    name_tail(name, element_in<Field>(), shape_of(field), offset);
  }

  /// Makes a tensor of the data from `offset` on.
  [[gnu::noinline]] void name_tail(const std::string& name, Element element, const io::Shape& shape,
                                   std::size_t offset) {
    const TensorEntry entry{element, shape, offset, data.size() - offset};
    require(entries.emplace(name, entry).second, "save: two fields are named ", name);
  }

  /// Their safetensors file, which messages call `file`.
  std::string bytes(const std::string& file, const io::Metadata& metadata) const {
    return safetensors_bytes(file, entries, data, metadata);
  }
};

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

/// Fills fields from a file that must hold exactly them. A const number must equal the file's.
class FieldReader {
 public:
  explicit FieldReader(io::TensorFile& file) : file_(&file) {}

  template <class Field>
  void operator()(const std::string& name, Field& field) {
    const TensorEntry& entry = take(name, element_in<std::remove_const_t<Field>>());
    bool grows = false;
    if constexpr (!NumberField<Field>) grows = grows_to(field, entry.shape);
    if (!grows) require_shape(name, entry.shape, shape_of(field));
    if constexpr (!std::is_const_v<Field>) {
      assign_field(field, entry.shape, file_->bytes(entry));
    } else if (file_->bytes(entry) != bytes_of(&field, 1)) {
      reject(name, " is ", file_->read<double>(name).values[0], ", expected ",
             static_cast<double>(field));
    }
  }

  void require_all_used() const {
    for (const auto& [name, entry] : file_->tensors()) {
      if (!used_.contains(name)) reject(name, " has no place in this one");
    }
  }

 private:
  [[noreturn]] static void reject(const std::string& name, const auto&... cause) {
    fail("the file is for another type: ", shown(name), cause...);
  }

  [[gnu::noinline]] const TensorEntry& take(const std::string& name, Element element) {
    const auto found = file_->tensors().find(name);
    if (found == file_->tensors().end()) reject(name, " is missing");
    if (found->second.element != element)
      reject(name, " is ", dtype_name(found->second.element), ", expected ", dtype_name(element));
    used_.insert(name);
    return found->second;
  }

  [[gnu::noinline]] static void require_shape(const std::string& name, const io::Shape& stored,
                                              const io::Shape& expected) {
    if (stored != expected)
      reject(name, " has the shape ", shown(stored), ", expected ", shown(expected));
  }

  io::TensorFile* file_;
  std::set<std::string> used_;
};

/// Gives fields back the values that they had when they were packed.
struct FieldRestorer {
  const PackedFields* packed;

  template <class Field>
  void operator()(const std::string& name, Field& field) const {
    if constexpr (!std::is_const_v<Field>) {
      const TensorEntry& entry = packed->entries.at(name);
      assign_field(field, entry.shape, std::string_view(packed->data).substr(entry.offset));
    }
  }
};

}  // namespace sigrep::detail

namespace sigrep::io {

/// The bytes that `save` would write. A TensorFile on a BinaryInput reads them.
template <HasFields T>
std::string to_bytes(const T& object, const Metadata& metadata = {}) {
  return detail::PackedFields(object).bytes("to_bytes", metadata);
}

/// Writes a model, a training state, a stream or a filter to a safetensors file, atomically.
template <HasFields T>
void save(const std::filesystem::path& file, const T& object, const Metadata& metadata = {}) {
  write_file(file, {detail::PackedFields(object).bytes(file.string(), metadata)});
}

/// Restores `object` bit for bit. The file must hold exactly its fields, with their types and
/// shapes; if it does not, this throws and `object` stays as it was.
template <HasFields T>
void load(TensorFile& file, T& object) {
  const detail::PackedFields before(object);
  try {
    detail::FieldReader reader(file);
    for_each_field(object, reader, "", file.version());
    reader.require_all_used();
  } catch (const InvalidInput& error) {
    for_each_field(object, detail::FieldRestorer{&before});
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
