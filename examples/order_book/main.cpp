// The talk's order-book protocol (Tables 3 and 4): from 100 updates of the mid price and ten
// prices on each side, forecast the mid price at the tenth next update.

#include <iostream>
#include <sigrep/learn/ridge.hpp>
#include <sigrep/njode.hpp>
#include <sigrep/reservoir/randomized_signature.hpp>

#include "order_book/book.hpp"
#include "order_book/bootstrap.hpp"
#include "support/experiment.hpp"

namespace order_book {
namespace {

using example::significant;
using sigrep::Index;

constexpr Index seen = 100;
constexpr Index ahead = 10;

/// Windows, each given by the last update that it sees.
using Windows = std::vector<Index>;

/// At most `most` evenly spaced windows whose targets lie among the updates [first, last).
Windows windows_in(Index first, Index last, Index most) {
  first = std::max(first, seen - 1);
  const Index stride = sigrep::ceil_div(last - ahead - first, most);
  Windows windows;
  for (Index now = first; now + ahead < last; now += stride) windows.push_back(now);
  return windows;
}

/// `measure(now)` for each window.
Eigen::ArrayXd each(const Windows& windows, const auto& measure) {
  return Eigen::ArrayXd::NullaryExpr(std::ssize(windows),
                                     [&](Index i) { return measure(windows[i]); });
}

/// The target: the move of the mid price over the next ten updates.
Eigen::ArrayXd moves(const Book& book, const Windows& windows) {
  return each(windows, [&](Index now) { return book(now + ahead, 0) - book(now, 0); });
}

/// The mean of the next ten mid prices against that of the last ten, which decides the label.
Eigen::ArrayXd trends(const Book& book, const Windows& windows) {
  return each(windows, [&](Index now) {
    const auto mid = book.col(0);
    return mid.segment(now + 1, ahead).mean() / mid.segment(now + 1 - ahead, ahead).mean() - 1;
  });
}

/// Ridge regression on the window's mid prices and the latest book, all less the latest mid.
Eigen::ArrayXd linear_moves(const Book& book, Windows train, const Windows& validation,
                            const Windows& test) {
  const auto features = [&](const Windows& windows) {
    sigrep::RowMatrix<double> rows(std::ssize(windows), seen + channels);
    for (Index i = 0; i < rows.rows(); ++i) {
      rows.row(i) << book.col(0).segment(windows[i] + 1 - seen, seen).transpose(),
          book.row(windows[i]);
      rows.row(i).array() -= book(windows[i], 0);
    }
    return rows;
  };
  train.insert(train.end(), validation.begin(), validation.end());
  const auto ridge = sigrep::fit_ridge(features(train), moves(book, train).matrix(),
                                       {.validation_rows = std::ssize(validation)});
  return ridge.predict(features(test)).col(0);
}

/// The windows as series, shifted so that the mid starts at 0. Time counts updates, because the
/// clock time of the tenth next update is not known when the forecast is made.
std::vector<sigrep::Series> as_series(const Book& book, const Windows& windows, bool with_target) {
  std::vector<sigrep::Series> all;
  for (const Index now : windows) {
    const Index start = now + 1 - seen;
    sigrep::Series& series = all.emplace_back(channels);
    for (Index row = 0; row < seen; ++row) {
      series.push_back(static_cast<double>(row), book.row(start + row).array() - book(start, 0));
    }
    if (!with_target) continue;
    series.push_back(seen - 1 + ahead,
                     std::array{sigrep::Reading{0, book(now + ahead, 0) - book(start, 0)}});
    series.hide_from(seen);
    series.score_from(seen);
  }
  return all;
}

Eigen::ArrayXd model_moves(const Book& book, const Windows& train, const Windows& validation,
                           const Windows& test, int epochs, std::uint64_t seed) {
  // Overlapping windows hold far less than their number suggests, so the model is kept small.
  using Encoder = sigrep::ShiftReservoir<float, channels + 1, 32>;
  sigrep::PdNjOde<
      float, sigrep::NjodeShape{.dim = channels, .latent = 16, .hidden = 32, .layers = 1}, Encoder>
      model({.seed = seed, .dropout = 0.2}, Encoder({.seed = seed}));
  sigrep::FitOptions options{.epochs = epochs,
                             .learning_rate = 1e-3,
                             .weight_decay = 1,
                             .loss = sigrep::Loss::noisy,
                             .channel_weights = std::vector<double>(channels),
                             .fallback = false,
                             .seed = seed};
  options.channel_weights[0] = 1;
  const sigrep::FitReport report =
      sigrep::fit(model, as_series(book, train, true), as_series(book, validation, true), options,
                  sigrep::Progress(std::cerr));
  std::cout << "Validation chose epoch " << report.best_epoch << " of " << epochs
            << (report.best_epoch == 0 ? ": the untrained model, which repeats the last mid.\n\n"
                                       : ".\n\n");
  const std::vector<std::vector<double>> times(test.size(), {seen - 1 + ahead});
  const auto forecasts = sigrep::predict(model, as_series(book, test, false), times);
  return Eigen::ArrayXd::NullaryExpr(std::ssize(test), [&](Index i) {
    return forecasts[i].mean(0, 0) + book(test[i] + 1 - seen, 0) - book(test[i], 0);
  });
}

/// Table 3, with an interval for each difference between two mean squared errors.
void report_errors(example::Experiment& experiment, const Windows& test,
                   const Eigen::ArrayXd& truth, const Eigen::ArrayXd& linear,
                   const Eigen::ArrayXd& model) {
  const std::array<std::string, 3> names{"last observation", "linear regression", "PD-NJ-ODE"};
  const std::array<std::string, 3> keys{"last_observation", "linear", "model"};
  const std::array<Eigen::ArrayXd, 3> errors{truth.square(), (linear - truth).square(),
                                             (model - truth).square()};
  const Index block = sigrep::ceil_div(seen + ahead, test[1] - test[0]);  // windows that overlap
  example::Table table({"Table 3", "MSE", "less last observation [95%]", "less linear [95%]"});
  example::Plot plot({.title = "Squared error saved against the last observation",
                      .x_label = "update",
                      .y_label = "running sum"});
  for (std::size_t i = 0; i < errors.size(); ++i) {
    std::vector<std::string> row{names[i], significant(errors[i].mean())};
    experiment.record(keys[i], errors[i].mean());
    for (std::size_t other = 0; other < i; ++other) {
      const Eigen::ArrayXd excess = errors[i] - errors[other];
      const auto [low, high] = bootstrap_mean(excess, block, experiment.seed());
      row.push_back(sigrep::concat(significant(excess.mean(), 2), " [", significant(low, 2), ", ",
                                   significant(high, 2), "]"));
      experiment.record("intervals/" + keys[i] + "_less_" + keys[other], std::vector{low, high});
    }
    table.add(row);
    Eigen::ArrayXd saved = errors[0] - errors[i];
    std::partial_sum(saved.begin(), saved.end(), saved.begin());
    plot.line(test, saved, {.label = names[i], .color = i == 0 ? example::ink : -1});
  }
  std::cout << table << '\n';
  experiment.save("order_book.svg", {plot});
}

/// Table 4: the mean true and forecast move, overall and by label.
void report_labels(example::Experiment& experiment, const Eigen::ArrayXd& trend, double threshold,
                   const Eigen::ArrayXd& truth, const Eigen::ArrayXd& model) {
  example::Table table({"Table 4", "windows", "true move", "forecast move"});
  const auto add = [&](const std::string& label, const Eigen::ArrayX<bool>& member) {
    const auto count = static_cast<double>(member.count());
    if (count == 0) return table.add({label, "0"});
    const std::vector means{member.select(truth, 0).sum() / count,
                            member.select(model, 0).sum() / count};
    table.add({label, std::to_string(member.count()), significant(means[0], 3),
               significant(means[1], 3)});
    experiment.record("true_and_forecast/" + label, means);
  };
  add("overall", Eigen::ArrayX<bool>::Constant(trend.size(), true));
  add("decrease", trend < -threshold);
  add("stationary", trend.abs() <= threshold);
  add("increase", trend > threshold);
  std::cout << table;
}

}  // namespace
}  // namespace order_book

int main(int argc, char** argv) {
  using namespace order_book;
  std::string file, time;
  long most = 4000;
  int epochs = 10;
  example::Experiment experiment("order_book", "Forecasts the mid price ten updates ahead.");
  experiment.required("FILE", &file, "CSV with ask_price_1 ... 10 and bid_price_1 ... 10");
  experiment.option("--time", &time,
                    "Column of times; by default the first with 'time' in its name");
  experiment.option("--windows", &most, "Most windows in each of training, validation and test");
  experiment.option("--epochs", &epochs, "Passes over the training windows");
  return experiment.run(argc, argv, [&] {
    sigrep::require(most >= 20, "--windows: expected at least 20, got ", most);
    const Book book = read_book(file, time);
    const Index updates = book.rows();
    sigrep::require(updates >= 500, file, ": expected at least 500 updates, got ", updates);
    const Windows train = windows_in(0, updates * 65 / 100, most);
    const Windows validation = windows_in(updates * 65 / 100, updates * 80 / 100, most);
    const Windows test = windows_in(updates * 80 / 100, updates, most);
    std::cout << updates << " updates; windows: " << train.size() << " training, "
              << validation.size() << " validation, " << test.size() << " test\n\n";

    const Eigen::ArrayXd truth = moves(book, test);
    const Eigen::ArrayXd model =
        model_moves(book, train, validation, test, epochs, experiment.seed());
    report_errors(experiment, test, truth, linear_moves(book, train, validation, test), model);
    Eigen::ArrayXd sorted = trends(book, train);
    std::sort(sorted.begin(), sorted.end());
    const double threshold = std::max(sorted[sorted.size() * 2 / 3], 0.0);
    report_labels(experiment, trends(book, test), threshold, truth, model);
  });
}
