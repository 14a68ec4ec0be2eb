// The readers and writers: the time for each value, and the memory for long CSV files.

#include <numeric>
#include <sigrep/core/random.hpp>
#include <sigrep/io.hpp>

#include <sys/resource.h>

#include "support/sweep.hpp"

namespace sigrep::bench {
namespace {

enum class Form { wide, wide_shuffled, long_iso };

std::string draw_cell(Random& random) {
  return io::csv_cell(std::round(1e6 * random.normal()) / 1e4);
}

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
      text += draw_cell(random);
    }
  }
  return text;
}

/// A function that reads such a text from memory.
auto csv_reader(Form form, Index rows, Index channels) {
  const io::SeriesLayout layout =
      form == Form::long_iso ? io::SeriesLayout{.time = "t", .name = "name", .value = "value"}
                             : io::SeriesLayout{.time = "t", .id = "id"};
  return [layout, csv = io::Csv(make_text(form, rows, channels), "text", {"t"})] {
    return io::read_series(csv, layout);
  };
}

// The peak is the whole process's, so it describes a case only if no larger one ran before it.
void long_csv(benchmark::State& state, Form form) {
  const auto read = csv_reader(form, state.range(0), 3);
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(read());
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MiB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

/// A .ts file of series with 100 points.
std::string ts_text(Index rows, Index channels) {
  Random random(1);
  std::string text = "@classLabel true a\n@data\n";
  for (Index value = 1; value <= rows * channels; ++value) {
    text += draw_cell(random);
    text += value % (100 * channels) == 0 ? ":a\n" : value % 100 == 0 ? ":" : ",";
  }
  return text;
}

/// A matrix, and a temporary file for it.
struct Stored {
  Stored(Index rows, Index cols) : values(rows, cols) { Random(1).fill_normal(values); }
  Stored(const Stored&) = delete;
  Stored& operator=(const Stored&) = delete;
  ~Stored() { std::remove(file.c_str()); }

  static void visit_fields(auto& self, auto&& visit) { visit("values", self.values); }

  RowMatrix<double> values;
  std::filesystem::path file =
      std::filesystem::temp_directory_path() / concat("sigrep-", std::random_device()());
};

bool add_shape(Index rows, Index channels) {
  const Sweep sweep{concat(rows, " x ", channels)};
  const Index values = rows * channels;
  sweep.add_prepared("CSV", values, [=] { return csv_reader(Form::wide, rows, channels); });
  sweep.add_prepared("CSV, shuffled", values,
                     [=] { return csv_reader(Form::wide_shuffled, rows, channels); });
  sweep.add_prepared("CSV, long form", values,
                     [=] { return csv_reader(Form::long_iso, values, channels); });
  sweep.add_prepared("parse_ts", values, [=] {
    return [text = ts_text(rows, channels)] { return io::parse_ts(text); };
  });

  // Times `use` on a file that `write` has made.
  const auto add = [&](const char* row, auto write, auto use) {
    sweep.add_prepared(row, values, [=] {
      const auto stored = std::make_shared<Stored>(rows, channels);
      write(*stored);
      return [=] {
        use(*stored);
        return stored.get();
      };
    });
  };
  const auto write_c = [](Stored& it) { io::write_npy(it.file, it.values); };
  const auto write_fortran = [](Stored& it) { io::write_npy(it.file, Eigen::MatrixXd(it.values)); };
  const auto read = [](Stored& it) { benchmark::DoNotOptimize(io::read_npy<double>(it.file)); };
  const auto save = [](Stored& it) { io::save(it.file, it); };
  add("read_npy", write_c, read);
  add("read_npy, Fortran order", write_fortran, read);
  add("write_npy", write_c, write_c);
  add("save", save, save);
  add("load", save, [](Stored& it) { io::load(it.file, it); });
  return true;
}

void lengths(benchmark::internal::Benchmark* cases) {
  cases->RangeMultiplier(10)->Range(100'000, 10'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(long_csv, wide, Form::wide)->Apply(lengths);
BENCHMARK_CAPTURE(long_csv, shuffled, Form::wide_shuffled)->Apply(lengths);
BENCHMARK_CAPTURE(long_csv, long_iso, Form::long_iso)->Apply(lengths);

[[maybe_unused]] const bool added = add_shape(200, 5) && add_shape(50'000, 1) &&
                                    add_shape(50'000, 5) && add_shape(500'000, 5) &&
                                    add_shape(50'000, 37);

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
