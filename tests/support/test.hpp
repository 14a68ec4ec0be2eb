#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <exception>
#include <functional>
#include <string>

#include <Eigen/Core>

namespace sigrep::test {

/// The message of what `action` throws, or nothing if it returns.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

/// Checks that `action` throws, and that the message contains `part`.
inline void check_error(const std::function<void()>& action, const std::string& part) {
  const std::string message = error_of(action);
  CAPTURE(message, part);
  CHECK(message.find(part) != std::string::npos);
}

/// |actual - expected| / |expected| in the Euclidean norm.
template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  const auto& truth = expected.template cast<double>();
  return (actual.template cast<double>() - truth).norm() / truth.norm();
}

/// How often `action` calls operator new. An allocation inside Eigen fails an assertion.
long allocations_in(const std::function<void()>& action);

}  // namespace sigrep::test
