// The talk's order-book protocol (Tables 3 and 4): from 100 updates of the book, forecast the mid
// price at the tenth next update.

#include <algorithm>
#include <iostream>
#include <sigrep/core/error.hpp>

#include "order_book/learners.hpp"
#include "order_book/read.hpp"
#include "order_book/report.hpp"

namespace order_book {
namespace {

struct Settings {
  std::string file, partner, time;
  long windows = 4000;
  int epochs = 10;
  bool no_messages = false, tune = false;
};

Book read_book(const Settings& settings) {
  const bool pair = !settings.partner.empty();
  sigrep::require(!pair || settings.time.empty(),
                  "--time: LOBSTER's files have their times in a fixed place");
  Book book = pair ? read_lobster(settings.file, settings.partner)
                   : read_snapshots(settings.file, settings.time);
  for (const std::string& note : book.notes) std::cerr << note << '\n';
  sigrep::require(book.size() >= 500, settings.file, ": expected at least 500 updates, got ",
                  book.size());
  if (settings.no_messages) {
    for (Update& update : book.updates) update.message = {};
  }
  return book;
}

/// The trend that a third of the windows exceed.
double label_threshold(const Book& book, const Windows& windows) {
  Eigen::ArrayXd sorted = trends(book, windows);
  std::sort(sorted.begin(), sorted.end());
  return std::max(sorted[sorted.size() * 2 / 3], 0.0);
}

void run(example::Experiment& experiment, const Settings& settings) {
  sigrep::require(settings.windows >= 20, "--windows: expected at least 20, got ",
                  settings.windows);
  const Book book = read_book(settings);
  const auto part = [&](const char* name, Index first, Index last) {
    Windows windows = windows_in(book, first, last, settings.windows);
    sigrep::require(windows.size() >= 10, settings.file, ": trading halts leave only ",
                    windows.size(), ' ', name, " windows");
    return windows;
  };
  const Index training_end = book.size() * 65 / 100, validation_end = book.size() * 80 / 100;
  const Windows train = part("training", 0, training_end);
  const Windows validation = part("validation", training_end, validation_end);
  const Windows scored = settings.tune ? validation : part("test", validation_end, book.size());
  std::cout << book.size() << " updates; windows: " << train.size() << " training, "
            << validation.size() << " validation, "
            << (settings.tune ? "which are scored" : sigrep::concat(scored.size(), " test"))
            << "\n\n";
  experiment.record("scored", settings.tune ? "validation" : "test");

  const Channels channels = channels_of(book, training_end);
  const double usual_move = median_move(book, train);
  const Samples lessons(book, channels, train, usual_move);
  const Samples checks(book, channels, validation, usual_move);
  const Samples asked(book, channels, scored, usual_move);
  const Eigen::ArrayXd model = asked.as_moves(
      model_forecasts(lessons, checks, asked.inputs, settings.epochs, experiment.seed()));
  const Eigen::ArrayXd linear = asked.as_moves(linear_forecasts(lessons, checks, asked.inputs));
  const Eigen::ArrayXd truth = moves(book, scored);
  report_errors(experiment, scored, truth, linear, model);
  report_labels(experiment, trends(book, scored), label_threshold(book, train), truth, model);
}

}  // namespace
}  // namespace order_book

int main(int argc, char** argv) {
  order_book::Settings settings;
  example::Experiment experiment("order_book", "Forecasts the mid price ten updates ahead.");
  experiment.required("FILE", &settings.file,
                      "CSV with ask_price_K, bid_price_K and optionally ask_size_K, bid_size_K "
                      "for K = 1, 2, ...; or one of LOBSTER's two files");
  experiment.option("PARTNER", &settings.partner, "The other of LOBSTER's two files");
  experiment.option("--time", &settings.time,
                    "Column of times; by default the first with 'time' in its name");
  experiment.option("--windows", &settings.windows,
                    "Most windows in each of training, validation and test");
  experiment.option("--epochs", &settings.epochs, "Passes over the training windows");
  experiment.option("--no-messages", &settings.no_messages,
                    "Take only the times and the halts from LOBSTER's message file");
  experiment.option("--tune", &settings.tune,
                    "Report on the validation part only, and leave the test part alone");
  return experiment.run(argc, argv, [&] { order_book::run(experiment, settings); });
}
