#pragma once

#include <string>
#include <string_view>
#include <type_traits>

namespace sigrep {

namespace detail {
struct IgnoreField {
  void operator()(std::string_view /*name*/, const auto& /*field*/) const {}
};
}  // namespace detail

/// A type that lists its stored state, so that `io` can save and load it without including it:
///
///     static void visit_fields(auto& self, auto&& visit) { visit("weights", self.weights_); }
///
/// `self` may be const. A field is a number, an enum, an Eigen matrix or map, a std::vector of
/// numbers, or another type with fields. Loading checks a const number instead of overwriting it.
template <class T>
concept HasFields =
    requires(T& object) { std::remove_const_t<T>::visit_fields(object, detail::IgnoreField{}); };

/// Calls `visit(name, field)` for every number and matrix in `object`; nested names join with dots.
template <HasFields T, class Visitor>
void for_each_field(T& object, Visitor&& visit, const std::string& prefix = "") {
  std::remove_const_t<T>::visit_fields(object, [&](std::string_view name, auto&& field) {
    const std::string full_name = prefix + std::string(name);
    if constexpr (HasFields<std::remove_reference_t<decltype(field)>>) {
      for_each_field(field, visit, full_name + ".");
    } else {
      visit(full_name, field);
    }
  });
}

}  // namespace sigrep
