// Prefixes, windows and chosen words behind a C interface, for windows_and_words.py. All shapes are
// given at run time, as they are to the peers.

#include <algorithm>
#include <sigrep/signature.hpp>

namespace {

/// Mirrored in windows_and_words.py.
struct Job {
  int paths;
  int points;
  int dim;
  int depth;
  int window;  ///< 0 for prefixes.
  int scalar_bytes;
  int threads;
  const sigrep::WordSet* words;  ///< If it is not null, the depth and the window do not count.
  const void* data;
  void* out;  ///< Null when the call is only timed.
};

template <class T>
void run(const Job& job) {
  const sigrep::BatchView<T> batch(static_cast<const T*>(job.data), job.paths, job.points, job.dim);
  const sigrep::Execution execution{.threads = job.threads};
  const sigrep::RowMatrix<T> result =
      job.words != nullptr ? sigrep::word_signatures(batch, *job.words, execution)
      : job.window == 0    ? sigrep::prefix_signatures(batch, job.depth, execution)
                           : sigrep::sliding_signatures(batch, job.depth, job.window, execution);
  if (job.out != nullptr) std::copy_n(result.data(), result.size(), static_cast<T*>(job.out));
}

}  // namespace

/// The set of `count` words, each given as its length and then its letters. It is never freed.
extern "C" const sigrep::WordSet* sigrep_words(int dim, int count, const int* spelling) {
  std::vector<sigrep::Word> words;
  for (; count > 0; --count, spelling += 1 + *spelling) {
    words.emplace_back(spelling + 1, spelling + 1 + *spelling);
  }
  return new sigrep::WordSet(dim, words);
}

extern "C" void sigrep_run_job(const Job* job) {
  (job->scalar_bytes == sizeof(float) ? run<float> : run<double>)(*job);
}
