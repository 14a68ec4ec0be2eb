#pragma once

#include <sigrep/algebra/rows.hpp>
#include <sigrep/signature/differentiate.hpp>
#include <sigrep/signature/word_set.hpp>

// Signatures on chosen words, through the engines of the full signature.

namespace sigrep {
namespace detail {

/// A WordSet with the members of TensorWords. The state has a value for each node of its tree.
template <Real T>
class ChosenWords {
 public:
  explicit ChosenWords(const WordSet& words)
      : dim(words.dim()), size(words.tree().size()), block(words.walk().block()), words_(&words) {}

  int dim;
  int size;
  int block;

  int height() const { return words_->tree()[0].height; }
  Index inner_size() const { return size; }
  Index partial_count() const { return words_->walk().partial_count(); }
  Walked choose(Index /*steps*/) const { return Walked::all; }
  void complete(Walked /*walked*/, Lanes<T>* /*state*/) const {}
  void complete_backward(Walked /*walked*/, const Lanes<T>* /*state*/,
                         Lanes<T>* /*cotangent*/) const {}

  template <class Pass>
  void walk(const Pass& pass, Walked /*walked*/) const {
    words_->walk().run(pass);
  }

  bool joinable() const { return words_->tree().has_suffixes(); }

  /// The longest words come first, because each reads the old values of shorter ones.
  template <class V>
  void join(const V* a, const V* b, V* out) const {
    const WordTree& tree = words_->tree();
    for (int word = size - 1; word > 0; --word) {
      V sum = a[word] + b[word];
      for (const auto& [prefix, suffix] : tree.splits(word)) sum += a[prefix] * b[suffix];
      out[word] = sum;
    }
    out[0] = b[0];
  }

  void join_backward(const T* a, const T* b, const T* cotangent, T* a_gradient,
                     T* b_gradient) const {
    for (int word = 1; word < size; ++word) {
      a_gradient[word] += cotangent[word];
      b_gradient[word] += cotangent[word];
      for (const auto& [prefix, suffix] : words_->tree().splits(word)) {
        a_gradient[prefix] += cotangent[word] * b[suffix];
        b_gradient[suffix] += cotangent[word] * a[prefix];
      }
    }
  }

 private:
  const WordSet* words_;
};

/// An output (see integrate.hpp) that picks the wanted words from the tree.
struct ChosenOutput {
  std::span<const int> places;

  Index width() const { return std::ssize(places); }
  Index scratch_size() const { return width(); }

  template <class V>
  const V* convert(const V* state, V* scratch) const {
    for (std::size_t i = 0; i < places.size(); ++i) scratch[i] = state[places[i]];
    return scratch;
  }
};

/// Writes a row for each path, or throws the reason why one is not finite.
template <Real T, class Output, Real Source>
void integrate_words(const WordSet& words, const Output& output, const Paths<Source>& paths, T* out,
                     Execution execution) {
  require_thread_count(execution.threads);
  require(paths.dim() == words.dim(), "paths: expected the ", words.dim(),
          " channels of the words, got ", paths.dim());
  paths.require_finite();  // a channel that no word reads would not spoil the result
  if (integrate_on_lanes(ChosenWords<T>(words), output, paths, out, execution.threads)) return;
  fail<Divergence>(paths.name(first_bad_row(out, output.width())), ": ", overflow_advice);
}

template <Real T>
void differentiate_words(const WordSet& words, const Paths<T>& paths, const T* cotangents, T* out,
                         Execution execution) {
  const Index size = words.tree().size();
  const Index dim = words.dim();
  const Scratch<T> states = make_scratch<T>(paths.size() * size);
  integrate_words(words, SignatureOutput{size}, paths, states.get(), execution);
  Buffer<T> spread(paths.size() * size);
  for (Index path = 0, at = 0; path < paths.size(); at += paths[path++].count * dim) {
    if (!all_finite(cotangents, words.size())) {
      require_finite_coefficients(cotangents, words.size(), "cotangent of " + paths.name(path));
    }
    for (const int place : words.tree().places())
      spread.data()[path * size + place] += *cotangents++;
    if (paths[path].count == 1) std::fill_n(out + at, dim, T(0));
  }
  if (!differentiate_on_lanes(ChosenWords<T>(words), paths, {states.get(), size},
                              {spread.data(), size}, out, execution.threads)) {
    fail_gradient_overflow(paths.name(first_bad_gradient(paths, out)));
  }
}

}  // namespace detail

///@{
/// The signature coefficients of the chosen words: a row per path, and a column per word. The cost
/// is that of the words and their prefixes, however large a full tensor of their depth would be.
template <class Scalar = void, PathBatch Batch>
void word_signatures_into(const Batch& batch, const WordSet& words,
                          std::span<detail::ResultScalar<Scalar, Batch>> out,
                          Execution execution = {}) {
  detail::integrate_words(words, detail::ChosenOutput{words.tree().places()},
                          detail::paths_of(batch),
                          detail::checked_output(out, std::ssize(batch), words.size()), execution);
}
template <class Scalar = void, PathBatch Batch>
auto word_signatures(const Batch& batch, const WordSet& words, Execution execution = {}) {
  return detail::written_rows<detail::ResultScalar<Scalar, Batch>>(
      std::ssize(batch), words.size(),
      [&](auto out) { word_signatures_into<Scalar>(batch, words, out, execution); });
}
///@}

/// The same for one path, as a vector.
template <class Scalar = void, class Derived>
auto word_signature(const Eigen::DenseBase<Derived>& path, const WordSet& words,
                    Execution execution = {}) {
  const detail::SinglePath<Derived> one(path);
  Vector<detail::ResultScalar<Scalar, detail::SinglePath<Derived>>> result(words.size());
  word_signatures_into<Scalar>(one, words, {result.data(), words.words().size()}, execution);
  return result;
}

///@{
/// The gradient of the sum of `cotangents` times `word_signatures`, with a row per point. It
/// computes the signatures itself. Working memory does not grow with the paths' lengths.
template <PathBatch Batch, class Cotangents>
void word_signatures_backward_into(const Batch& batch, const WordSet& words,
                                   const Eigen::MatrixBase<Cotangents>& cotangents,
                                   std::span<BatchScalar<Batch>> out, Execution execution = {}) {
  const auto paths = detail::paths_of(batch);
  const detail::InputRows<BatchScalar<Batch>> rows(cotangents, "cotangents", paths.size(),
                                                   words.size());
  detail::differentiate_words(words, paths, rows[0],
                              detail::checked_output(out, paths.points(), paths.dim()), execution);
}
template <PathBatch Batch, class Cotangents>
auto word_signatures_backward(const Batch& batch, const WordSet& words,
                              const Eigen::MatrixBase<Cotangents>& cotangents,
                              Execution execution = {}) {
  return detail::written_gradients(
      batch, detail::channels_of(detail::viewed(batch)),
      [&](auto out) { word_signatures_backward_into(batch, words, cotangents, out, execution); });
}
///@}

}  // namespace sigrep
