#pragma once

#include <string>
#include <string_view>
#include <type_traits>

namespace sigrep {

/// The version of the fields that sigrep's types list, which is that of the file format.
inline constexpr int fields_version = 2;

namespace detail {
struct IgnoreField {
  int version = fields_version;
  void operator()(std::string_view /*name*/, const auto& /*field*/) const {}
};
}  // namespace detail

/// A type that lists its stored state, so that `io` can save and load it without including it:
///
///     static void visit_fields(auto& self, auto&& visit) { visit("weights", self.weights_); }
///
/// `self` may be const. A field is a number, an enum, an Eigen matrix or map, a std::vector of
/// numbers, or another type with fields. Loading checks a const number instead of overwriting it.
/// It fills the fields in order, so a later one may depend on an earlier one, and `visit.version`
/// is the version of the file.
template <class T>
concept HasFields =
    requires(T& object) { std::remove_const_t<T>::visit_fields(object, detail::IgnoreField{}); };

/// Whether `visit_fields` may change `Self`, as it does in loading.
template <class Self>
concept Writable = !std::is_const_v<std::remove_reference_t<Self>>;

namespace detail {
[[gnu::noinline]] inline std::string field_name(std::string_view prefix, std::string_view name,
                                                std::string_view suffix = "") {
  return std::string(prefix).append(name).append(suffix);
}

template <class Visitor>
struct FieldWalker {
  Visitor& visit;
  std::string prefix;
  int version;

  /// Out of line, so that it is compiled once for each type of field, and not for each field.
  template <class Field>
  [[gnu::noinline]] void operator()(std::string_view name, Field&& field) const {
    if constexpr (HasFields<std::remove_reference_t<Field>>) {
      std::remove_cvref_t<Field>::visit_fields(
          field, FieldWalker{visit, field_name(prefix, name, "."), version});
    } else {
      visit(field_name(prefix, name), field);
    }
  }
};
}  // namespace detail

/// Calls `visit(name, field)` for every number and matrix in `object`; nested names join with dots.
/// An older `version` is for loading alone: it resets what that version did not store.
template <HasFields T, class Visitor>
void for_each_field(T& object, Visitor&& visit, const std::string& prefix = "",
                    int version = fields_version) {
  std::remove_const_t<T>::visit_fields(
      object, detail::FieldWalker<std::remove_reference_t<Visitor>>{visit, prefix, version});
}

namespace detail {

template <class T>
concept NumberField = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept MatrixField = requires(T& field) { field(field.rows(), field.cols()); };

/// Calls `use(number)` for each number of a field, in C order.
template <class Field, class Use>
void for_each_number(Field& field, Use&& use) {
  if constexpr (NumberField<Field>) {
    use(field);
  } else if constexpr (MatrixField<Field>) {
    for (decltype(field.rows()) row = 0; row < field.rows(); ++row) {
      for (decltype(field.cols()) col = 0; col < field.cols(); ++col) use(field(row, col));
    }
  } else {
    for (auto& number : field) use(number);
  }
}

/// Visits a field that version 2 added. In an older file it has the value `before`.
template <class Field, class Before>
void visit_added(auto&& visit, std::string_view name, Field& field, const Before& before) {
  if (visit.version >= 2) return visit(name, field);
  if constexpr (Writable<Field>) field = before;
}

}  // namespace detail
}  // namespace sigrep
