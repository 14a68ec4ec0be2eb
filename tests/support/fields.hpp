#pragma once

#include <sigrep/core/fields.hpp>
#include <vector>

#include "support/test.hpp"

namespace sigrep::test {

/// Every number of an object's state, in order.
template <class Object>
std::vector<double> saved(const Object& object) {
  std::vector<double> numbers;
  for_each_field(object, [&](const std::string& /*name*/, const auto& field) {
    if constexpr (requires { field.data(); }) {
      for (Eigen::Index at = 0; at < field.size(); ++at)
        numbers.push_back(double(field.data()[at]));
    } else {
      numbers.push_back(double(field));
    }
  });
  return numbers;
}

/// Writes what `saved` returned back into an object.
template <class Object>
void restore(Object& object, const std::vector<double>& numbers) {
  auto next = numbers.begin();
  for_each_field(object, [&]<class Field>(const std::string& /*name*/, Field& field) {
    if constexpr (requires { field.data(); }) {
      for (Eigen::Index at = 0; at < field.size(); ++at)
        field.data()[at] = typename Field::Scalar(*next++);
    } else if constexpr (std::is_const_v<Field>) {
      CHECK(double(field) == *next++);
    } else {
      field = Field(*next++);
    }
  });
}

}  // namespace sigrep::test
