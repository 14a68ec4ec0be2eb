// sigrep::tabular for sigrep/forecaster.py.

#include <sigrep/tabular/questions.hpp>
#include <sigrep/tabular/task.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "errors.hpp"
#include "watch.hpp"

extern template class sigrep::tabular::Engine<>;

namespace sigrep::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using namespace tabular;

using Names = std::vector<std::string>;
using Values = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Rows = nb::ndarray<nb::numpy, double, nb::ndim<2>>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

constexpr SettingNames setting_names{
    .date_format = "date_format=", .columns = "columns=", .id = "id=", .fit = "Forecaster.fit"};

/// Hands numbers to NumPy, as rows of this `width`.
Rows to_rows(std::vector<double> numbers, std::size_t width) {
  auto* kept = new std::vector<double>(std::move(numbers));
  const nb::capsule owner(kept,
                          [](void* data) noexcept { delete static_cast<decltype(kept)>(data); });
  return {kept->data(), {kept->size() / width, width}, owner};
}

template <class... Numbers>
void append(std::vector<double>& to, Numbers... numbers) {
  to.insert(to.end(), {static_cast<double>(numbers)...});
}

void bind_inputs(nb::module_& module) {
  nb::enum_<io::ColumnKind>(module, "Kind")
      .value("numbers", io::ColumnKind::numbers)
      .value("dates", io::ColumnKind::dates)
      .value("durations", io::ColumnKind::durations)
      .value("words", io::ColumnKind::words)
      .value("other", io::ColumnKind::other);

  // The values are not converted, so those that the list keeps alive are the ones that are read.
  using Column = std::tuple<std::string, Values, io::ColumnKind, Names, std::optional<int>>;
  nb::class_<io::Frame>(module, "Frame")
      .def(
          "__init__",
          [](io::Frame* self, const std::vector<Column>& given, const std::string& name) {
            std::vector<io::FrameColumn> columns;
            columns.reserve(given.size());
            for (const auto& [own_name, values, kind, words, zone] : given)
              columns.push_back({own_name, {values.data(), values.size()}, kind, words, zone});
            new (self) io::Frame(std::move(columns), name);
          },
          "columns"_a.noconvert(), "name"_a, nb::keep_alive<1, 2>());
  module.def("find_column", &sigrep::detail::named_column);

  nb::class_<io::SeriesLayout>(module, "Layout")
      .def(nb::init<>())
      .def_rw("time", &io::SeriesLayout::time)
      .def_rw("id", &io::SeriesLayout::id)
      .def_rw("channels", &io::SeriesLayout::channels)
      .def_rw("name", &io::SeriesLayout::name)
      .def_rw("value", &io::SeriesLayout::value)
      .def_rw("statics", &io::SeriesLayout::statics)
      .def_prop_ro("date_format",
                   [](const io::SeriesLayout& self) { return self.format.usual_dates; });

  nb::class_<io::SeriesTable>(module, "Table")
      .def_ro("ids", &io::SeriesTable::ids)
      .def_ro("channels", &io::SeriesTable::channels)
      .def_ro("date_format", &io::SeriesTable::date_format)
      .def_prop_ro("calendar",
                   [](const io::SeriesTable& self) { return self.clock == io::Clock::calendar; })
      .def_prop_ro("zone", [](const io::SeriesTable& self) {
        return self.zones.empty() ? std::nullopt : std::optional(self.zone());
      });
}

/// A row for each channel, lead and rival: those three, the count, and the three mean errors.
Rows scores_of(const Report& report) {
  std::vector<double> rows;
  for (const Index channel : report.model.channels(Role::target)) {
    for (Index lead = 0; const LeadScore& score : report.leads.scores[channel]) {
      ++lead;
      for (std::size_t rival = 0; score.count > 0 && rival < score.errors.size(); ++rival) {
        const auto [absolute, pinball, covered] = score.mean(static_cast<Rival>(rival));
        append(rows, channel, lead, rival, score.count, absolute, pinball, covered);
      }
    }
  }
  return to_rows(std::move(rows), 7);
}

Rows forecasts_of(const Report& report) {
  std::vector<double> rows;
  for (const PastForecast& one : report.leads.forecasts) {
    append(rows, one.series, one.channel, one.origin, one.time, one.lead, one.value, one.mean,
           one.deviation, one.low, one.high);
  }
  return to_rows(std::move(rows), 10);
}

void bind_fitting(nb::module_& module) {
  nb::class_<Watch>(module, "Watch")
      .def(nb::init<nb::object, nb::object>(), "write"_a.none(), "on_epoch"_a.none())
      .def("raise_error", &Watch::raise);

  nb::class_<Report>(module, "Report")
      .def_ro("text", &Report::text)
      .def_ro("chart", &Report::chart)
      .def("scores", &scores_of)
      .def("forecasts", &forecasts_of);

  nb::class_<Task>(module, "Task")
      .def(
          "__init__",
          [](Task* self, const io::Frame& frame, io::SeriesLayout layout,
             const std::string& date_format, const Notify& notify, const Names& known,
             const Names& inputs, const Names& period, Index horizon, bool allow_negative,
             std::uint64_t seed, int epochs, int threads, Watch& watch) {
            const nb::gil_scoped_release unlocked;
            layout.format = {.date_format = date_format};
            const Options options{known,   inputs,         period,
                                  horizon, allow_negative, seed,
                                  epochs,  threads,        [&watch] { watch.poll(); }};
            with_setting_names(setting_names,
                               [&] { new (self) Task(frame, layout, options, notify); });
          },
          nb::keep_alive<1, 14>())
      .def_prop_ro("table", &Task::table)
      .def(
          "fit",
          [](const Task& self, Watch& watch) {
            Model model = self.fit(std::ref(watch));
            watch.look_for_signals();  // or Python would raise before it has stored the model
            return model;
          },
          Unlocked())
      .def(
          "backtest",
          [](const Task& self, Index origins, Watch& watch) {
            return self.backtest(origins, std::ref(watch));
          },
          Unlocked())
      .def(
          "hold_out", [](const Task& self, Watch& watch) { return self.hold_out(std::ref(watch)); },
          Unlocked());
}

/// A row for each of the next queries: the place of its series, and its time.
Rows next_times(const Model& model, const io::SeriesTable& history, Index count) {
  std::vector<double> rows;
  {
    const nb::gil_scoped_release unlocked;
    for (std::size_t series = 0; const Query& query : next_queries(model, history, count)) {
      while (history.ids[series] != query.id) ++series;
      append(rows, series, query.time);
    }
  }
  return to_rows(std::move(rows), 2);
}

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static(
          "load", [](const std::string& file) { return Model::load(file); }, Unlocked())
      .def(
          "save", [](const Model& self, const std::string& file) { self.save(file); }, Unlocked())
      .def("to_bytes",
           [](const Model& self) {
             const std::string bytes = self.to_bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_static("from_bytes",
                  [](const nb::bytes& state) {
                    io::BinaryInput input({state.c_str(), state.size()}, "the pickled model");
                    return Model::load(io::TensorFile(std::move(input)));
                  })
      .def("description", &Model::description)
      .def("info", &Model::info)
      .def_prop_ro("layout", [](const Model& self) { return self.schema.layout; })
      .def_prop_ro("known", [](const Model& self) { return self.names(Role::known); })
      .def_prop_ro("inputs", [](const Model& self) { return self.names(Role::input); })
      .def_prop_ro("targets", [](const Model& self) { return self.names(Role::target); })
      .def("read_history",
           [](const Model& self, const io::Frame& frame, const std::string& date_format,
              const Notify& notify) {
             const nb::gil_scoped_release unlocked;
             return with_setting_names(setting_names, [&] {
               return read_history(self, frame, {.date_format = date_format}, notify);
             });
           })
      .def("next_times", &next_times);
}

std::pair<Names, Rows> forecasts(const Questions& questions, const Names& quantiles, bool before,
                                 int threads) {
  Answers answers;
  {
    const nb::gil_scoped_release unlocked;
    answers = questions.forecasts(Quantiles(quantiles), {before, threads});
  }
  const double* values = answers.values.data();
  return {answers.columns,
          to_rows({values, values + answers.values.size()}, answers.columns.size())};
}

/// A row for each query of each path: the query's place, the path's number, and the `targets`.
Rows sample(const Questions& questions, std::size_t targets, Index paths, std::uint64_t seed,
            bool before, int threads) {
  const double count =
      static_cast<double>(paths) * static_cast<double>(questions.queries().size() * (targets + 2));
  require(count <= most_sampled_values, "samples: that is past the limit of ", most_sampled_values,
          " values in all");
  std::vector<double> rows;
  rows.reserve(static_cast<std::size_t>(count));
  Watch watch{nb::none(), nb::none()};
  {
    const nb::gil_scoped_release unlocked;
    questions.sample({paths, seed, before, threads}, [&](const Paths& own) {
      for (Index row = 0, path = 1; path <= paths; ++path) {
        for (const std::size_t query : own.queries) {
          append(rows, query, path);
          for (const double value : own.values.row(row++)) rows.push_back(value);
        }
      }
      watch.poll();
    });
  }
  return to_rows(std::move(rows), targets + 2);
}

void bind_questions(nb::module_& module) {
  nb::class_<Questions>(module, "Questions")
      .def("__init__",
           [](Questions* self, const Model& model, const io::SeriesTable& history,
              const io::Frame& frame, const std::string& date_format, const Notify& notify) {
             const nb::gil_scoped_release unlocked;
             std::vector<Query> queries = with_setting_names(setting_names, [&] {
               return read_queries(model, history, frame, {.date_format = date_format}, notify);
             });
             new (self) Questions(model, history, std::move(queries), notify);
           })
      .def("__init__",
           [](Questions* self, const Model& model, const io::SeriesTable& history,
              const Values& series, const Values& times, const Notify& notify) {
             const nb::gil_scoped_release unlocked;
             std::vector<Query> queries;
             for (std::size_t at = 0; at < std::min(series.size(), times.size()); ++at)
               queries.push_back({history.ids.at(static_cast<std::size_t>(series(at))), times(at)});
             new (self) Questions(model, history, std::move(queries), notify);
           })
      .def("forecasts", &forecasts)
      .def("sample", &sample)
      .def(
          "chart",
          [](const Questions& self, bool before, int threads) {
            return self.chart({before, threads});
          },
          Unlocked());
}

}  // namespace
}  // namespace sigrep::python

NB_MODULE(forecaster, module) {
  using namespace sigrep::python;
  translate_errors();
  bind_inputs(module);
  bind_model(module);
  bind_fitting(module);
  bind_questions(module);
}
