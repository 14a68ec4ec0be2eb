// Every signature operation through every interface, on one thread. `each` is the time for one
// step, or for one call where the operation has no path.

#include <functional>
#include <sigrep/signature.hpp>
#include <string>

#include <benchmark/benchmark.h>

#include "support/walks.hpp"

namespace sigrep::bench {
namespace {

constexpr Execution serial{.threads = 1};

template <class Operation>
void add(const std::string& name, Index count, Operation operation) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) mutable {
    for (auto _ : state) benchmark::DoNotOptimize(operation());
    state.counters["each"] = {
        static_cast<double>(count),
        benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
  })->Unit(benchmark::kMicrosecond);
}

template <Real T, int Dim, int Depth>
void add_shape() {
  constexpr Basis basis = Basis::lyndon_brackets;
  constexpr Index paths = 96;
  constexpr Index points = 151;
  constexpr Index steps = paths * (points - 1);
  static const Walks<T, Dim> walks(paths, points);
  static const auto batch = walks.batch();
  static const PathView<T, Dim> path(batch[0].data(), steps + 1, Dim);
  static const auto sigs = signatures<Depth>(batch);
  static const auto logs = log_signatures<Depth, basis>(batch);
  static const auto sig = signature<Depth>(path);
  static const auto short_sig = signature<Depth>(path.topRows(13));
  static const auto log_sig = to_log_signature<basis>(short_sig);
  static const SignatureIndex<T, Dim, Depth> index(path);
  static RaggedBatch<T, Dim> ragged;
  for (Index i = 0; i < paths; ++i) ragged.push_back(path.middleRows(i, 1 + i * 300 / (paths - 1)));

  const auto name = [](const char* operation) {
    return concat(std::same_as<T, float> ? "float/" : "double/", Dim, "/", Depth, "/", operation);
  };
  add(name("batch"), steps, [] { return signatures<Depth>(batch, serial); });
  add(name("ragged"), steps, [] { return signatures<Depth>(ragged, serial); });
  add(name("short_paths"), 96 * 4,
      [] { return signatures<Depth>(BatchView<T, Dim>(path.data(), 96, 5), serial); });
  add(name("single_long"), steps, [] { return signature<Depth>(path, serial); });
  add(name("single_150"), 150, [] { return signature<Depth>(batch[0], serial); });
  add(name("single_12"), 12, [] { return signature<Depth>(path.topRows(13), serial); });
  add(name("stream"), steps, [stream = SignatureStream<T, Dim, Depth>()]() mutable {
    stream.reset();
    for (Index point = 0; point <= steps; ++point) stream.push(path.row(point));
    return stream.features()[0];
  });
  add(name("log_batch"), steps, [] { return log_signatures<Depth, basis>(batch, serial); });
  add(name("log_single_long"), steps, [] { return log_signature<Depth, basis>(path, serial); });
  add(name("backward_batch"), steps,
      [] { return signatures_backward<Depth>(batch, sigs, sigs, serial); });
  add(name("backward_single_long"), steps,
      [] { return signature_backward(path, sig, sig, serial); });
  add(name("backward_single_12"), 12,
      [] { return signature_backward(path.topRows(13), short_sig, sig, serial); });
  add(name("log_backward_batch"), steps,
      [] { return log_signatures_backward<Depth, basis>(batch, logs, serial); });
  add(name("dyadic"), steps, [] { return dyadic_signatures<Depth>(batch, 3, serial); });
  add(name("prefixes"), 1000, [] { return prefix_signatures<Depth>(path.topRows(1001)); });
  add(name("sliding"), 1000, [] { return sliding_signatures<Depth>(path.topRows(1001), 50); });
  add(name("index_build"), steps,
      [] { return SignatureIndex<T, Dim, Depth>(path, serial).points(); });
  add(name("index_query"), 1, [] { return index.between(1000, 12'000); });
  add(name("product"), 1, [] { return sig * sig; });
  add(name("products"), paths, [] { return products<Dim, Depth>(sigs, sigs, serial); });
  add(name("product_backward"), 1, [] { return product_backward(sig, sig, sig); });
  add(name("log"), 1, [] { return log(sig); });
  add(name("log_backward"), 1, [] { return log_backward(sig, sig); });
  add(name("to_log_signature"), 1, [] { return to_log_signature<basis>(sig); });
  add(name("to_signature"), 1, [] { return to_signature(log_sig); });
}

}  // namespace
}  // namespace sigrep::bench

int main(int argc, char** argv) {
  sigrep::bench::add_shape<double, 1, 5>();
  sigrep::bench::add_shape<double, 3, 3>();
  sigrep::bench::add_shape<float, 5, 4>();
  sigrep::bench::add_shape<double, 37, 2>();
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
}
