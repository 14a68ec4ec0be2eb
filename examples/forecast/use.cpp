// The commands that read a model.

#include <iomanip>
#include <iostream>
#include <unordered_map>

#include "forecast/commands.hpp"
#include "forecast/data.hpp"
#include "forecast/model.hpp"
#include "support/table.hpp"

namespace forecast {
namespace {

namespace io = sigrep::io;
using sigrep::Index;

struct StoredModel {
  explicit StoredModel(const std::string& name)
      : file(name), layout(stored_layout(file)), model(make_model(std::ssize(layout.channels))) {
    model->load(file);
  }

  /// A length of time with its unit.
  std::string duration(double time) const {
    if (layout.format.clock == io::Clock::plain) return example::significant(time);
    return time >= 86400 ? example::significant(time / 86400) + " days"
                         : example::significant(time) + " seconds";
  }

  io::TensorFile file;
  io::SeriesLayout layout;
  std::unique_ptr<Model> model;
};

/// A channel without any reading is more often a slip, such as another spelling, than a wish.
void note_unread_channels(const io::SeriesTable& table, const sigrep::Calibration& calibration,
                          const std::string& file) {
  const std::vector<bool> observed = observed_channels(table);
  if (std::ranges::count(observed, true) == 0) return;  // every answer will be empty
  for (Index channel = 0; const std::string& name : table.channels) {
    if (!observed[channel] && calibration.channels.count[channel] > 0) {
      std::cerr << "note: " << file << " has no reading of \"" << name
                << "\", which is forecast from the other channels alone\n";
    }
    ++channel;
  }
}

void print_header(const Queries& queries, const io::SeriesLayout& layout) {
  std::cout << queries.header;
  for (const std::string& name : layout.channels) {
    std::cout << ',' << io::csv_cell(name) << ',' << io::csv_cell(name + "_sd");
  }
  std::cout << '\n';
}

}  // namespace

void run_predict(const Arguments& arguments) {
  StoredModel stored(arguments.model);
  io::SeriesLayout& layout = stored.layout;
  sigrep::require(arguments.data != "-" || arguments.queries != "-",
                  "standard input can hold the data or the queries, not both");
  io::CsvFormat format = arguments.layout.format;
  format.clock = layout.format.clock;
  format.usual_dates = layout.format.usual_dates;
  layout.format = format;
  io::SeriesTable table = read_data(arguments.data, layout);
  const sigrep::Calibration& calibration = stored.model->calibration();
  refuse_misread_stamps(stored.file, calibration.gap, table);
  if (arguments.queries != arguments.data) format.encoding = arguments.queries_encoding;
  const Queries asked = read_queries(arguments.queries, table, format);
  const std::vector<Query>& queries = asked.rows;
  note_unread_channels(table, calibration, arguments.data);

  // An id that the data lacks gets the empty series at the end.
  std::unordered_map<std::string, std::size_t> numbers;
  for (const std::string& id : table.ids) numbers.emplace(id, numbers.size());
  table.series.emplace_back(std::ssize(layout.channels));
  const auto series_of = [&](const Query& query) {
    const auto found = numbers.find(query.id);
    return found == numbers.end() ? numbers.size() : found->second;
  };
  Model::Times times(table.series.size());
  for (const Query& query : queries) times[series_of(query)].push_back(query.time);
  const std::vector<sigrep::Forecasts> forecasts = stored.model->predict(
      table.series, times, {.before = arguments.before, .threads = arguments.threads});

  print_header(asked, layout);
  std::vector<Index> answered(forecasts.size());
  Index too_early = 0, too_far = 0;
  for (const Query& query : queries) {
    const std::size_t series = series_of(query);
    const auto& [mean, deviation, reach] = forecasts[series];
    const Index row = answered[series]++;
    too_early += Index{reach[row] == sigrep::Reach::no_history};
    too_far += Index{reach[row] == sigrep::Reach::beyond_horizon};
    std::string line = query.cells;
    for (Index channel = 0; channel < mean.cols(); ++channel) {
      const bool known =
          reach[row] == sigrep::Reach::within && calibration.channels.count[channel] > 0;
      line += known ? ',' + io::csv_cell(mean(row, channel)) + ',' +
                          example::significant(deviation(row, channel), 7)
                    : ",,";
    }
    std::cout << line << '\n';
  }
  if (too_early + too_far == 0) return;
  std::cerr << "note: " << too_early + too_far << " of " << queries.size()
            << " queries got empty cells: " << too_early << " with no earlier observation, and "
            << too_far << " further than " << stored.duration(calibration.horizon)
            << " from the last one, which is as far as the model was trained";
  const auto stranger = std::ranges::find(queries, numbers.size(), series_of);
  if (stranger != queries.end() && !layout.id.empty())
    std::cerr << "; " << arguments.data << " has no id \"" << stranger->id << '"';
  std::cerr << '\n';
}

void run_info(const Arguments& arguments) {
  const StoredModel stored(arguments.model);
  const io::SeriesLayout& layout = stored.layout;
  const sigrep::Calibration& calibration = stored.model->calibration();
  const sigrep::NjodeShape shape = stored.model->shape();

  example::Table channels({"channel", "index", "training readings", "mean forecast"});
  std::string values;
  for (Index channel = 0; channel < std::ssize(layout.channels); ++channel) {
    const Index count = calibration.channels.count[channel];
    const char* source = calibration.follows_last[channel] != 0 ? "last observation" : "learned";
    channels.add({layout.channels[channel], std::to_string(channel), std::to_string(count),
                  count == 0 ? "none" : source});
    values +=
        (channel == 0 ? "" : ", ") + example::significant(calibration.channels.centre[channel]);
  }
  const bool calendar = layout.format.clock == io::Clock::calendar;
  std::cout << channels << "\ntime:     " << layout.time
            << (calendar ? " (seconds since 1970, UTC)\n" : "\n");
  if (!layout.id.empty()) std::cout << "id:       " << layout.id << '\n';
  if (!layout.name.empty()) std::cout << "long:     " << layout.name << ',' << layout.value << '\n';
  std::cout << "horizon:  " << stored.duration(calibration.horizon)
            << "\nwindow:   " << calibration.window << " rows\nnetwork:  latent size "
            << shape.latent << ", " << shape.layers << " layers of " << shape.hidden << ", "
            << stored.model->parameter_count() << " weights\n";
  if (const auto training = stored.file.metadata().find("training");
      training != stored.file.metadata().end()) {
    std::cout << "training: " << training->second << '\n';
  }
  std::cout << "\nIn C++, with the CMake target sigrep::io:\n\n"
            << "#include <iostream>\n#include <sigrep/io.hpp>\n#include <sigrep/njode.hpp>\n\n"
            << "int main() {\n  const auto model = sigrep::io::load<sigrep::Forecaster<"
            << shape.dim << ">>(" << std::quoted(arguments.model)
            << ");\n  auto filter = model.filter();\n"
            << "  filter.observe(0.0, Eigen::Vector<double, " << layout.channels.size() << ">{{"
            << values
            << "}});  // a time and its values\n  const sigrep::Forecast& next = filter.predict("
            << example::significant(calibration.gap, 6) << ");\n"
            << "  std::cout << next.mean[0] << \" +- \" << next.deviation[0] << '\\n';\n}\n";
}

}  // namespace forecast
