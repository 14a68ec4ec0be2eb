#pragma once

#include <cstdint>
#include <sigrep/core/fields.hpp>
#include <vector>

#include "support/test.hpp"

namespace sigrep::test {

/// The numbers of a state. Each is a real or a whole one, so that a hash keeps its bits.
using Numbers = std::vector<std::pair<double, std::uint64_t>>;

/// Every number of an object's state, in order.
template <class Object>
Numbers saved(const Object& object) {
  Numbers numbers;
  for_each_field(object, [&](const std::string& /*name*/, const auto& field) {
    detail::for_each_number(field, [&]<class Number>(Number number) {
      if constexpr (std::is_floating_point_v<Number>) {
        numbers.emplace_back(number, 0);
      } else {
        numbers.emplace_back(0, static_cast<std::uint64_t>(number));
      }
    });
  });
  return numbers;
}

/// Writes what `saved` returned back into an object.
template <class Object>
void restore(Object& object, const Numbers& numbers) {
  auto next = numbers.begin();
  for_each_field(object, [&](const std::string& /*name*/, auto& field) {
    detail::for_each_number(field, [&]<class Number>(Number& number) {
      const auto [real, whole] = *next++;
      std::remove_const_t<Number> stored{};
      if constexpr (std::is_floating_point_v<Number>) {
        stored = static_cast<decltype(stored)>(real);
      } else {
        stored = static_cast<decltype(stored)>(whole);
      }
      if constexpr (std::is_const_v<Number>) {
        CHECK(number == stored);
      } else {
        number = stored;
      }
    });
  });
}

}  // namespace sigrep::test
