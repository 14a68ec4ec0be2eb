// Streaming features on a tick feed: the signature of (time, lead, lag) over the latest ticks.
// Halfway through, the state goes to a file and a new stream takes over, as after a restart.

#include <iostream>
#include <sigrep/core/random.hpp>
#include <sigrep/io.hpp>
#include <sigrep/signature/sliding.hpp>

#include "support/experiment.hpp"

namespace {

using namespace sigrep;

/// A row per tick: its time, and the logarithm of its price in basis points.
using Ticks = Path<double, 2>;

/// The leading copy of the price takes each step before the lagging one. The area between the two
/// is then half the sum of the squared steps.
class TickFeatures {
 public:
  static constexpr int lead = 1, lag = 2;  // channel 0 is time
  using Signature = Tensor<double, 3, 3>;

  /// The window spans `steps` moves of the price.
  explicit TickFeatures(Index steps) : window_(2 * steps + 1) {}

  const Signature& push(double now, double price) {
    if (window_.points() > 0) window_.push({now, price, previous_});
    window_.push({now, price, price});
    previous_ = price;
    return window_.value();
  }

  static double realised_variance(const Signature& signature) {
    return signature[{lead, lag}] - signature[{lag, lead}];
  }

  static void visit_fields(auto& self, auto&& visit) {
    visit("window", self.window_);
    visit("previous", self.previous_);
  }

 private:
  SlidingSignature<double, 3, 3> window_;
  double previous_ = 0;
};

/// Ticks at Poisson times, with a volatility that drifts.
Ticks simulate_ticks(Index count, std::uint64_t seed) {
  Random random(seed);
  Ticks ticks = Ticks::Zero(count, 2);
  double log_volatility = 0;
  for (Index tick = 1; tick < count; ++tick) {
    const double gap = -std::log1p(-random.uniform());
    log_volatility += 0.02 * random.normal() - 0.001 * log_volatility;
    const double move = std::exp(log_volatility) * std::sqrt(gap) * random.normal();
    ticks.row(tick) = ticks.row(tick - 1) + Eigen::RowVector2d(gap, move);
  }
  return ticks;
}

Ticks read_ticks(const std::string& file, const std::string& time, const std::string& price) {
  const io::SeriesTable table = io::read_series(file, {.time = time, .channels = {price}});
  for (const std::string& note : table.notes) std::cerr << "note: " << note << '\n';
  require(!table.series.empty() && table.series[0].size() >= 2, file, ": expected 2 ticks or more");
  const Series& series = table.series[0];
  Ticks ticks(series.size(), 2);
  for (Index tick = 0; tick < series.size(); ++tick) {
    const double value = series.readings(tick)[0].value;
    require(value > 0, file, ", column \"", price, "\": expected positive prices, got ", value);
    ticks.row(tick) << series.time(tick), 1e4 * std::log(value / series.readings(0)[0].value);
  }
  return ticks;
}

void run(example::Experiment& experiment, const Ticks& ticks, Index steps) {
  const Index count = ticks.rows();
  RowMatrix<double> rows(count, TickFeatures::Signature::size);
  Eigen::ArrayXd variance(count);
  TickFeatures live(steps), unbroken(steps);
  Index differing = 0;
  for (Index tick = 0; tick < count; ++tick) {
    if (tick == count / 2) {
      io::save(experiment.path("state.safetensors"), live);
      live = TickFeatures(steps);
      io::load(experiment.path("state.safetensors"), live);
    }
    const auto& signature = live.push(ticks(tick, 0), ticks(tick, 1));
    rows.row(tick) = signature.coeffs();
    variance[tick] = TickFeatures::realised_variance(signature);
    differing +=
        Index{signature.coeffs() != unbroken.push(ticks(tick, 0), ticks(tick, 1)).coeffs()};
  }
  io::write_npy(experiment.path("features.npy"), rows.rightCols(rows.cols() - 1));

  // The check and the plot take about a thousand evenly spaced ticks.
  example::Values times, prices, streamed, summed;
  double worst = 0;
  for (Index tick = 0; tick < count; tick += ceil_div(count, 1000)) {
    const auto window = ticks.col(1).head(tick + 1).tail(std::min(tick, steps) + 1);
    const double squares =
        (window.tail(window.size() - 1) - window.head(window.size() - 1)).squaredNorm();
    worst = std::max(worst, std::abs(variance[tick] - squares) / std::max(squares, 1.0));
    times.push_back(ticks(tick, 0) - ticks(0, 0));
    prices.push_back(ticks(tick, 1));
    streamed.push_back(variance[tick]);
    summed.push_back(squares);
  }
  example::Table table(
      {"ticks", "features", "error of the realised variance", "rows changed by the restart"});
  table.add({std::to_string(count), std::to_string(rows.cols() - 1), example::scientific(worst),
             std::to_string(differing)});
  std::cout << table;
  experiment.record("variance_error", worst);
  experiment.record("rows_changed_by_restart", static_cast<double>(differing));

  example::Plot price({.title = "Log price", .x_label = "time", .y_label = "basis points"});
  example::Plot area(
      {.title = concat("Realised variance of the last ", steps, " moves"), .x_label = "time"});
  area.line(times, streamed, {.label = "from the signature"})
      .line(times, summed, {.label = "sum of squares", .color = example::ink, .dashed = true});
  experiment.save("tick_features.svg", {price.line(times, prices), area});
}

}  // namespace

int main(int argc, char** argv) {
  std::string file, time = "time", price = "price";
  long steps = 200;
  example::Experiment experiment("tick_features",
                                 "Streams signature features of a tick feed to features.npy.");
  experiment.option("FILE", &file, "CSV of ticks; without it a feed is simulated");
  experiment.option("--time", &time, "Column of times");
  experiment.option("--price", &price, "Column of prices");
  experiment.option("--window", &steps, "Price moves in the sliding window");
  return experiment.run(argc, argv, [&] {
    require(steps >= 1 && steps <= 1'000'000, "--window: expected 1 to 1000000, got ", steps);
    run(experiment,
        file.empty() ? simulate_ticks(20'000, experiment.seed()) : read_ticks(file, time, price),
        steps);
  });
}
