#pragma once

#include <bit>
#include <sigrep/algebra/lyndon.hpp>
#include <sigrep/algebra/series.hpp>
#include <sigrep/algebra/tables.hpp>

namespace sigrep {

/// The two coordinate systems of a log-signature. They agree up to level 2.
enum class Basis {
  lyndon_words,     ///< The coefficients of log S at the Lyndon words, as in Signatory.
  lyndon_brackets,  ///< The coordinates of log S in the Lyndon brackets, as in iisignature.
};

/// An element of the truncated free Lie algebra, with a coordinate for each Lyndon word.
template <Coefficient T, int Dim, int Depth, Basis B>
class LogSignature : public detail::CoefficientVector<T, Dim, Depth, true> {
 public:
  static constexpr int dim = Dim;      ///< The number of letters.
  static constexpr int depth = Depth;  ///< The last level.
  static constexpr Basis basis = B;    ///< The coordinate system.

  /// Zero, or a row or column of coordinates. There is no level 0.
  using detail::CoefficientVector<T, Dim, Depth, true>::CoefficientVector;

  ///@{
  /// The coordinate of a Lyndon word, as in `log_sig[{0, 1}]`.
  T& operator[](std::initializer_list<int> word) { return this->data()[position(word)]; }
  const T& operator[](std::initializer_list<int> word) const {
    return this->data()[position(word)];
  }
  T& operator[](const Word& word) { return this->data()[position(word)]; }
  const T& operator[](const Word& word) const { return this->data()[position(word)]; }
  ///@}

  /// A printable name for each coordinate; see `word_name` and `bracket_name`. A run-time shape
  /// must be given.
  static std::vector<std::string> names(const std::vector<std::string>& channels = {},
                                        TensorShape shape = {Dim, Depth}) {
    std::vector<std::string> names;
    for (const Word& word : lyndon_words(shape.dim, shape.depth)) {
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
  Index position(std::span<const int> word) const {
    const auto shape = kernel_shape(*this);
    const Index found =
        detail::cached_table<detail::LyndonIndex>(shape).find(word_index(word, shape.dim));
    if (found < 0) {
      fail("log-signature: ", word_name(word), " is no Lyndon word up to depth ", int{shape.depth});
    }
    return found;
  }
};

namespace detail {

/// Divides indices of words by the dimension, with a multiplication.
class Divider {
 public:
  explicit Divider(int dim)
      : shift_(28 + static_cast<int>(std::bit_width(static_cast<unsigned>(dim)))),
        factor_((std::uint64_t{1} << shift_) / static_cast<unsigned>(dim) + 1) {}

  Index operator()(Index index) const {
    return static_cast<Index>(static_cast<std::uint64_t>(index) * factor_ >> shift_);
  }

 private:
  int shift_;
  std::uint64_t factor_;
};

/// The tables of a basis. `brackets` is null for Lyndon words.
struct LieTables {
  template <class S>
  LieTables(S shape, Basis basis)
      : lyndon(&cached_table<LyndonIndex>(shape)),
        brackets(basis == Basis::lyndon_brackets ? &cached_table<BracketTable>(shape) : nullptr) {}

  const LyndonIndex* lyndon;
  const BracketTable* brackets;
};

/// From a signature to its log-signature. It is an output of the forward engine.
template <class T, class S>
class LogOutput {
 public:
  LogOutput(S shape, Basis basis) : shape_(shape), tables_(shape, basis) {}

  Index width() const { return tables_.lyndon->size(); }
  Index scratch_size() const { return width() + shape_.horner(shape_.depth) + shape_.depth + 1; }

  template <class V>
  const V* convert(const V* s, V* scratch) const {
    fixed_if_tiny<V>(shape_, [&](auto shape) { log_at_lyndon_words(shape, s, scratch); });
    if (tables_.brackets != nullptr) tables_.brackets->template words_to_brackets<T>(scratch);
    return scratch;
  }

 private:
  /// log S = (S - 1) (x) r_1 by Horner's rule, with that last product at the Lyndon words only.
  /// So it reads no other word of the top level.
  template <class Known, class V>
  void log_at_lyndon_words(Known shape, const V* s, V* scratch) const {
    V* const taylor = scratch + width();
    for_each_index(shape.depth,
                   [&](auto i) { taylor[i + 1] = V{} + T(i % 2 == 0 ? 1 : -1) / T(i + 1); });
    const V* const r = horner_partials(shape, s, taylor, taylor + shape.depth + 1);
    const LyndonIndex& lyndon = *tables_.lyndon;
    const Divider by_dim(shape.dim);
    const auto write_level = [&](auto cuts) {
      for (Index at = lyndon.start(cuts + 1), end = lyndon.start(cuts + 2); at < end; ++at) {
        const Index word = lyndon[at];
        Index prefix = word;
        Index place = 1;
        V sum = s[word];
        for_each_index(cuts, [&](int /*cut*/) {
          prefix = by_dim(prefix - 1);
          place *= shape.dim;
          sum += s[prefix] * r[word - prefix * place];  // index(u v) = index(u) dim^|v| + index(v)
        });
        scratch[at] = sum;
      }
    };
    for_each_index(shape.depth, [&](auto cuts) { fixed_if_small<0, 3>(cuts, write_level); });
  }

  S shape_;
  LieTables tables_;
};

/// From a cotangent of a log-signature to that of its signature.
template <class T, class S>
class LogPullback {
 public:
  LogPullback(S shape, Basis basis)
      : tables_(shape, basis),
        coordinates_(tables_.lyndon->size()),
        dense_(shape.size),
        logarithm_(shape) {}

  /// Adds into `gradient`.
  void add(const T* signature, const T* cotangent, T* gradient) {
    const LyndonIndex& lyndon = *tables_.lyndon;
    T* const coordinates = coordinates_.data();
    require_finite_coefficients(cotangent, lyndon.size(), "cotangent");
    std::copy_n(cotangent, lyndon.size(), coordinates);
    if (tables_.brackets != nullptr) tables_.brackets->words_to_brackets_backward(coordinates);
    for (Index i = 0; i < lyndon.size(); ++i) dense_.data()[lyndon[i]] = coordinates[i];
    logarithm_.backward(signature, dense_.data(), gradient);
  }

 private:
  LieTables tables_;
  TensorBuffer<T, S> coordinates_;
  TensorBuffer<T, S> dense_;
  SeriesEvaluator<Logarithm, T, S> logarithm_;
};

}  // namespace detail

/// The log-signature that belongs to a signature.
template <Basis B, class T, int Dim, int Depth>
LogSignature<T, Dim, Depth, B> to_log_signature(const Tensor<T, Dim, Depth>& signature) {
  const auto shape = kernel_shape(signature);
  detail::require_finite_coefficients(signature.data(), shape.size, "signature");
  require(signature.data()[0] == T(1), "to_log_signature: level 0 of a signature is 1");
  const detail::LogOutput<T, detail::Shape<Dim, Depth>> output(shape, B);
  detail::Buffer<T> scratch(output.scratch_size());
  LogSignature<T, Dim, Depth, B> result(shape);
  std::copy_n(output.convert(signature.data(), scratch.data()), output.width(), result.data());
  detail::require_no_overflow(result.data(), output.width(), "to_log_signature");
  return result;
}

/// The same log-signature in the basis `To`.
template <Basis To, class T, int Dim, int Depth, Basis From>
LogSignature<T, Dim, Depth, To> in_basis(const LogSignature<T, Dim, Depth, From>& log_signature) {
  LogSignature<T, Dim, Depth, To> result(log_signature.shape(), log_signature.coeffs());
  if constexpr (To != From) {
    const auto& brackets = detail::cached_table<detail::BracketTable>(kernel_shape(result));
    if constexpr (To == Basis::lyndon_brackets) {
      brackets.template words_to_brackets<T>(result.data());
    } else {
      brackets.brackets_to_words(result.data());
    }
  }
  return result;
}

/// A log-signature as a tensor: log S at every word.
template <class T, int Dim, int Depth, Basis B>
Tensor<T, Dim, Depth> to_tensor(const LogSignature<T, Dim, Depth, B>& log_signature) {
  Tensor<T, Dim, Depth> tensor(log_signature.shape());
  detail::cached_table<detail::BracketTable>(kernel_shape(tensor))
      .add_expansion(in_basis<Basis::lyndon_brackets>(log_signature).data(), tensor.data());
  return tensor;
}

/// The signature that belongs to a log-signature.
template <class T, int Dim, int Depth, Basis B>
Tensor<T, Dim, Depth> to_signature(const LogSignature<T, Dim, Depth, B>& log_signature) {
  return exp(to_tensor(log_signature));
}

}  // namespace sigrep
