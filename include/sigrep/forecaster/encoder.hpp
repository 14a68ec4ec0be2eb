#pragma once

#include <sigrep/njode/model.hpp>
#include <variant>

namespace sigrep::detail {

/// The DefaultEncoder for a number of channels that is known at run time.
template <Real T>
class SizedEncoder {
 public:
  explicit SizedEncoder(Index channels = 0) {
    unroll<most_encoded>([&](auto at) {
      if (channels == at() + 1) any_.template emplace<at() + 1>(DefaultEncoder<T, at() + 1>());
    });
  }

  Index feature_count() const {
    return std::visit([](const auto& one) { return one.feature_count(); }, any_);
  }

  void encode(bool restart, const double* point, T* features) {
    std::visit([&](auto& one) { one.encode(restart, point, features); }, any_);
  }

  static void visit_fields(auto& self, auto&& visit) {
    std::visit([&](auto& one) { decltype(one.encoder)::visit_fields(one.encoder, visit); },
               self.any_);
  }

 private:
  static constexpr int most_encoded = 8;

  template <int... At>
  static auto any_of(std::integer_sequence<int, At...>)
      -> std::variant<EncoderAdapter<T, NoEncoder>,
                      EncoderAdapter<T, DefaultEncoder<T, At + 1>>...>;

  decltype(any_of(std::make_integer_sequence<int, most_encoded>())) any_{
      EncoderAdapter<T, NoEncoder>({})};
};

}  // namespace sigrep::detail
