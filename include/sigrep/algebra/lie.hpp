#pragma once

#include <sigrep/algebra/lyndon.hpp>
#include <sigrep/algebra/series.hpp>

namespace sigrep {

/// The two coordinate systems of a log-signature. They agree up to level 2.
enum class Basis {
  lyndon_words,     ///< The coefficients of log S at the Lyndon words, as in Signatory.
  lyndon_brackets,  ///< The coordinates of log S in the Lyndon brackets, as in iisignature.
};

/// The number of Lyndon words up to length `Depth`, which is that of a log-signature's coordinates.
template <int Dim, int Depth>
inline constexpr int log_signature_size = tensor_size<Dim, Depth> > 0
                                              ? static_cast<int>(lyndon_start(Dim, Depth + 1))
                                              : 0;

/// An element of the truncated free Lie algebra, with a coordinate for each Lyndon word.
template <Coefficient T, int Dim, int Depth, Basis B>
class LogSignature : public detail::CoefficientVector<T, log_signature_size<Dim, Depth>> {
 public:
  static constexpr int dim = Dim;      ///< The number of letters.
  static constexpr int depth = Depth;  ///< The last level.
  static constexpr Basis basis = B;    ///< The coordinate system.

  /// Zero, or a row or column of coordinates. There is no level 0.
  using detail::CoefficientVector<T, log_signature_size<Dim, Depth>>::CoefficientVector;

  ///@{
  /// The coordinate of a Lyndon word, as in `log_sig[{0, 1}]`.
  T& operator[](std::initializer_list<int> word) { return this->data()[position(word)]; }
  const T& operator[](std::initializer_list<int> word) const {
    return this->data()[position(word)];
  }
  T& operator[](const Word& word) { return this->data()[position(word)]; }
  const T& operator[](const Word& word) const { return this->data()[position(word)]; }
  ///@}

  /// A printable name for each coordinate; see `word_name` and `bracket_name`.
  static std::vector<std::string> names(const std::vector<std::string>& channels = {}) {
    std::vector<std::string> names;
    for (const Word& word : lyndon_words(Dim, Depth)) {
      names.push_back((B == Basis::lyndon_words ? word_name : bracket_name)(word, channels));
    }
    return names;
  }

  /// The stored state, for `io`, which refuses the other basis.
  static void visit_fields(auto& self, auto&& visit) {
    visit("basis", basis);
    visit("coeffs", self.coeffs());
  }

 private:
  static Index position(std::span<const int> word) {
    const Index found = detail::lyndon_index<Dim, Depth>().find(word_index(word, Dim));
    if (found < 0)
      fail("log-signature: ", word_name(word), " is no Lyndon word up to depth ", Depth);
    return found;
  }
};

namespace detail {

/// From a signature to its log-signature. It is an output of the forward engine.
template <class T, int Dim, int Depth, Basis B>
struct LogOutput {
  static constexpr int width = log_signature_size<Dim, Depth>;
  static constexpr int complete = Depth - 1;
  static constexpr Index scratch_size = width + horner_start(Dim, Depth);

  /// log S = (S - 1) (x) r_1 by Horner's rule, with that last product at the Lyndon words only.
  template <class V>
  static const V* convert(const V* s, V* scratch) {
    TaylorSeries<V, Depth> taylor{};
    for (int n = 1; n <= Depth; ++n) taylor[n] = V{} + T(n % 2 == 1 ? 1 : -1) / T(n);
    const V* const r = horner_partials<Dim, Depth>(s, taylor, scratch + width);
    const LyndonIndex& lyndon = lyndon_index<Dim, Depth>();
    unroll<Depth>([&](auto i) {
      constexpr int level = i + 1;
      constexpr Index first = lyndon_start(Dim, level);
      constexpr Index end = lyndon_start(Dim, level + 1);
      for (Index position = first; position < end; ++position) {
        std::uint32_t prefix = lyndon[position];
        std::uint32_t suffix = 0;
        std::uint32_t place = 1;
        V sum = s[prefix];
#pragma GCC unroll 16
        for (int cut = 1; cut < level; ++cut, place *= Dim) {
          suffix += ((prefix - 1) % Dim + 1) * place;
          prefix = (prefix - 1) / Dim;
          sum += s[prefix] * r[suffix];
        }
        scratch[position] = sum;
      }
    });
    if constexpr (B == Basis::lyndon_brackets) {
      bracket_table<Dim, Depth>().template words_to_brackets<T>(scratch);
    }
    return scratch;
  }
};

/// From a cotangent of a log-signature to that of its signature.
template <class T, int Dim, int Depth, Basis B>
class LogPullback {
 public:
  /// Adds into `gradient`.
  void add(const T* signature, const T* cotangent, T* gradient) {
    require_finite_coefficients(cotangent, coordinates_.size, "cotangent");
    std::copy_n(cotangent, coordinates_.size, coordinates_.data());
    if constexpr (B == Basis::lyndon_brackets) {
      bracket_table<Dim, Depth>().words_to_brackets_backward(coordinates_.data());
    }
    const LyndonIndex& lyndon = lyndon_index<Dim, Depth>();
    for (Index i = 0; i < coordinates_.size; ++i)
      dense_.coeffs()[lyndon[i]] = coordinates_.coeffs()[i];
    logarithm_.backward(signature, dense_.data(), gradient);
  }

 private:
  LogSignature<T, Dim, Depth, B> coordinates_;
  Tensor<T, Dim, Depth> dense_;
  SeriesEvaluator<Logarithm, T, Dim, Depth> logarithm_;
};

}  // namespace detail

/// The log-signature that belongs to a signature.
template <Basis B, class T, int Dim, int Depth>
LogSignature<T, Dim, Depth, B> to_log_signature(const Tensor<T, Dim, Depth>& signature) {
  using Output = detail::LogOutput<T, Dim, Depth, B>;
  detail::require_finite_coefficients(signature.data(), signature.size, "signature");
  require(signature.data()[0] == T(1), "to_log_signature: level 0 of a signature is 1");
  auto scratch = zero_vector<T, Output::scratch_size>();
  LogSignature<T, Dim, Depth, B> result;
  std::copy_n(Output::convert(signature.data(), scratch.data()), result.size, result.data());
  detail::require_no_overflow(result.data(), result.size, "to_log_signature");
  return result;
}

/// The same log-signature in the basis `To`.
template <Basis To, class T, int Dim, int Depth, Basis From>
LogSignature<T, Dim, Depth, To> in_basis(const LogSignature<T, Dim, Depth, From>& log_signature) {
  LogSignature<T, Dim, Depth, To> result(log_signature.coeffs());
  if constexpr (To != From && To == Basis::lyndon_brackets) {
    detail::bracket_table<Dim, Depth>().template words_to_brackets<T>(result.data());
  } else if constexpr (To != From) {
    detail::bracket_table<Dim, Depth>().brackets_to_words(result.data());
  }
  return result;
}

/// A log-signature as a tensor: log S at every word.
template <class T, int Dim, int Depth, Basis B>
Tensor<T, Dim, Depth> to_tensor(const LogSignature<T, Dim, Depth, B>& log_signature) {
  Tensor<T, Dim, Depth> tensor;
  detail::bracket_table<Dim, Depth>().add_expansion(
      in_basis<Basis::lyndon_brackets>(log_signature).data(), tensor.data());
  return tensor;
}

/// The signature that belongs to a log-signature.
template <class T, int Dim, int Depth, Basis B>
Tensor<T, Dim, Depth> to_signature(const LogSignature<T, Dim, Depth, B>& log_signature) {
  return exp(to_tensor(log_signature));
}

}  // namespace sigrep
