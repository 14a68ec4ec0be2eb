// Reading a CSV file of series: time and peak memory against the number of rows.

#include <sigrep/core/random.hpp>
#include <sigrep/io/read_series.hpp>

#include <benchmark/benchmark.h>
#include <sys/resource.h>

namespace {

using namespace sigrep;

enum class Form { wide, wide_shuffled, long_iso };

/// Series of 100 rows with three values each or, in long form, one feed with an ISO time per row.
std::string make_text(Form form, Index rows) {
  Random random(1);
  std::vector<Index> order(static_cast<std::size_t>(rows));
  std::iota(order.begin(), order.end(), 0);
  if (form == Form::wide_shuffled) random.shuffle(order);
  const auto value = [&] { return io::csv_cell(std::round(1e6 * random.normal()) / 1e4); };
  const auto two = [](Index n) { return std::to_string(100 + n).substr(1); };
  std::string text = form == Form::long_iso ? "t,name,value\n" : "id,t,a,b,c\n";
  text.reserve(order.size() * 40);
  for (const Index row : order) {
    if (form == Form::long_iso) {
      text += std::to_string(1900 + row / 86400) + "-01-31T" + two(row / 3600 % 24) + ':' +
              two(row / 60 % 60) + ':' + two(row % 60) + "Z," + "abc"[row % 3];
    } else {
      text += std::to_string(row / 100) + ',' + std::to_string(row % 100) + ',' + value();
      text += ',' + value();
    }
    text += ',' + value() + '\n';
  }
  return text;
}

// The peak is the whole process's, so it describes a case only if no larger one ran before it.
void read_csv(benchmark::State& state, Form form) {
  const Index rows = state.range(0);
  const io::Csv csv(make_text(form, rows), "text", {"t"});
  const io::SeriesLayout layout =
      form == Form::long_iso ? io::SeriesLayout{.time = "t", .name = "name", .value = "value"}
                             : io::SeriesLayout{.time = "t", .id = "id"};
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(io::read_series(csv, layout));
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.SetItemsProcessed(state.iterations() * rows);
  state.counters["peak_MiB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

void sizes(benchmark::internal::Benchmark* cases) {
  cases->RangeMultiplier(10)->Range(100'000, 10'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(read_csv, wide, Form::wide)->Apply(sizes);
BENCHMARK_CAPTURE(read_csv, shuffled, Form::wide_shuffled)->Apply(sizes);
BENCHMARK_CAPTURE(read_csv, long_iso, Form::long_iso)->Apply(sizes);

}  // namespace

BENCHMARK_MAIN();
