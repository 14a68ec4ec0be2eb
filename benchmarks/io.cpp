// The readers and writers: CSV against the number of rows and of channels, .npy and model files.

#include <numeric>
#include <sigrep/core/random.hpp>
#include <sigrep/io.hpp>

#include <benchmark/benchmark.h>
#include <sys/resource.h>

namespace {

using namespace sigrep;

enum class Form { wide, wide_shuffled, long_iso };

/// Series of 100 rows each or, in long form, one feed with an ISO time in every row.
std::string make_text(Form form, Index rows, Index channels) {
  Random random(1);
  std::vector<Index> order(static_cast<std::size_t>(rows));
  std::iota(order.begin(), order.end(), 0);
  if (form == Form::wide_shuffled) random.shuffle(order);
  const bool wide = form != Form::long_iso;
  const auto two = [](Index n) { return std::to_string(100 + n).substr(1); };
  std::string text = wide ? "id,t" : "t,name,value";
  for (Index channel = 0; wide && channel < channels; ++channel) text += concat(",c", channel);
  text.reserve(static_cast<std::size_t>(rows * (wide ? 12 + 10 * channels : 36)));
  for (const Index row : order) {
    text += '\n';
    text += wide ? std::to_string(row / 100) + ',' + std::to_string(row % 100)
                 : std::to_string(1900 + row / 86400) + "-01-31T" + two(row / 3600 % 24) + ':' +
                       two(row / 60 % 60) + ':' + two(row % 60) + "Z,c" + two(row % channels);
    for (Index channel = 0; channel < (wide ? channels : 1); ++channel) {
      text += ',';
      text += io::csv_cell(std::round(1e6 * random.normal()) / 1e4);
    }
  }
  return text;
}

// The peak is the whole process's, so it describes a case only if no larger one ran before it.
void read_csv(benchmark::State& state, Form form) {
  std::string text = make_text(form, state.range(0), state.range(1));
  const Index bytes = std::ssize(text);
  const io::Csv csv(std::move(text), "text", {"t"});
  const io::SeriesLayout layout =
      form == Form::long_iso ? io::SeriesLayout{.time = "t", .name = "name", .value = "value"}
                             : io::SeriesLayout{.time = "t", .id = "id"};
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(io::read_series(csv, layout));
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.SetBytesProcessed(state.iterations() * bytes);
  state.counters["peak_MiB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

struct Weights {
  RowMatrix<double> values;
  static void visit_fields(auto& self, auto&& visit) { visit("values", self.values); }
};

/// Times `use(file, weights)` after `prepare(file, weights)`, on a matrix of 37 columns.
void on_file(benchmark::State& state, const auto& prepare, const auto& use) {
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / concat("sigrep-", std::random_device()());
  Weights weights{RowMatrix<double>(state.range(0), 37)};
  Random(1).fill_normal(weights.values);
  prepare(file, weights);
  for ([[maybe_unused]] auto iteration : state) use(file, weights);
  state.SetBytesProcessed(state.iterations() * weights.values.size() * 8);
  std::filesystem::remove(file);
}

const auto write_c = [](auto& file, Weights& weights) { io::write_npy(file, weights.values); };
const auto write_fortran = [](auto& file, Weights& weights) {
  io::write_npy(file, Eigen::MatrixXd(weights.values));
};
const auto read_npy = [](auto& file, Weights&) {
  benchmark::DoNotOptimize(io::read_npy<double>(file));
};
const auto save = [](auto& file, Weights& weights) { io::save(file, weights); };
const auto load = [](auto& file, Weights& weights) { io::load(file, weights); };

void lengths(benchmark::internal::Benchmark* cases) {
  cases->ArgsProduct({{100'000, 1'000'000, 10'000'000}, {3}})->Unit(benchmark::kMillisecond);
}

void matrices(benchmark::internal::Benchmark* cases) { cases->Arg(1000)->Arg(100'000); }

BENCHMARK_CAPTURE(read_csv, channels, Form::wide)->ArgsProduct({{100, 100'000}, {1, 5, 37}});
BENCHMARK_CAPTURE(read_csv, wide, Form::wide)->Apply(lengths);
BENCHMARK_CAPTURE(read_csv, shuffled, Form::wide_shuffled)->Apply(lengths);
BENCHMARK_CAPTURE(read_csv, long_iso, Form::long_iso)->Apply(lengths);
BENCHMARK_CAPTURE(on_file, write_npy, write_c, write_c)->Apply(matrices);
BENCHMARK_CAPTURE(on_file, read_npy, write_c, read_npy)->Apply(matrices);
BENCHMARK_CAPTURE(on_file, read_fortran_npy, write_fortran, read_npy)->Apply(matrices);
BENCHMARK_CAPTURE(on_file, save, save, save)->Apply(matrices);
BENCHMARK_CAPTURE(on_file, load, save, load)->Apply(matrices);

}  // namespace

BENCHMARK_MAIN();
