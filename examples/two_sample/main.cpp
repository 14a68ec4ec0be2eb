// Tests whether two sets of paths come from one law, by the MMD of a signature kernel.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <sigrep/data/transforms.hpp>
#include <sigrep/kernel/two_sample.hpp>

#include "support/experiment.hpp"
#include "two_sample/samples.hpp"

namespace {

using namespace sigrep;
using two_sample::Sample;

// Time grows with the square of all points, and memory with that of all paths.
constexpr Index most_points = 1'000'000, most_paths = 20'000;

struct Settings {
  std::string first, second, kernel = "gaussian";
  io::SeriesLayout layout{.time = "time", .id = "id"};
  long permutations = 999;
  double hurst = 0.4;
  bool from_start = false, with_times = false;
};

AnyKernel<double> kernel_named(const std::string& name) {
  if (name == "gaussian") return GaussianKernel{};
  if (name == "matern") return MaternKernel<>{};
  require(name == "linear", "--kernel: expected linear, gaussian or matern, got '", name, "'");
  return LinearKernel{};
}

/// Checks the two samples together, and returns the mean of all their starts.
Eigen::RowVectorXd mean_start(const Sample& a, const Sample& b) {
  const Index columns = a.paths[0].cols(), paths = std::ssize(a.paths) + std::ssize(b.paths);
  require(b.paths[0].cols() == columns, b.name, ": expected the ", columns - 1, " channels of ",
          a.name, ", got ", b.paths[0].cols() - 1);
  Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(columns);
  Index points = 0;
  for (const Sample* sample : {&a, &b}) {
    for (const Path<double>& path : sample->paths) {
      mean += path.row(0) / static_cast<double>(paths);
      points += path.rows();
    }
  }
  require(points <= most_points && paths <= most_paths, "expected at most ", most_paths,
          " paths and ", most_points, " points in all, got ", paths, " and ", points,
          "; take fewer, or thin them");
  return mean;
}

/// A step from the common start shows the kernel a path's level, and lead-lag its roughness.
RaggedBatch<double> prepared(const Sample& sample, const Eigen::RowVectorXd& start,
                             const Settings& settings) {
  RaggedBatch<double> batch(2 * start.size());
  for (Path<double> path : sample.paths) {
    path.rowwise() -= settings.from_start ? Eigen::RowVectorXd(path.row(0)) : start;
    if (!settings.with_times) path.col(0).setLinSpaced(0, 1);  // two files seldom share a clock
    batch.push_back(lead_lag(add_basepoint(path)));
  }
  return batch;
}

example::Plot paths_plot(const Sample& a, const Sample& b) {
  example::Plot plot({.title = "Five paths of each set",
                      .x_label = "point",
                      .y_label = a.channels.empty() ? "first channel" : a.channels[0]});
  for (int color = 0; const Sample* sample : {&a, &b}) {
    for (std::size_t i = 0; i < std::min<std::size_t>(5, sample->paths.size()); ++i) {
      const Path<double>& path = sample->paths[i];
      plot.line(Vector<double>::LinSpaced(path.rows(), 0, static_cast<double>(path.rows() - 1)),
                path.col(1), {.label = i == 0 ? sample->name : "", .color = color});
    }
    ++color;
  }
  return plot;
}

example::Plot test_plot(const TwoSampleTest& test) {
  constexpr Index bins = 30;
  const double low = test.permuted.minCoeff(), width = (test.permuted.maxCoeff() - low) / bins;
  example::Values edges, counts(2 * bins);
  for (Index i = 0; i < 2 * bins; ++i)
    edges.push_back(low + width * static_cast<double>(ceil_div(i, 2)));
  for (const double value : test.permuted) {
    const Index bin = width > 0 ? std::min(bins - 1, static_cast<Index>((value - low) / width)) : 0;
    counts.data()[2 * bin] = ++counts.data()[2 * bin + 1];
  }
  example::Plot plot({.title = "p = " + example::significant(test.p_value, 3),
                      .x_label = "squared MMD",
                      .y_label = "relabellings"});
  plot.band(edges, example::Values(2 * bins), counts, {.label = "labels shuffled", .color = 2});
  plot.line({test.statistic, test.statistic}, {0, std::ranges::max(counts)},
            {.label = "as given", .color = example::ink});
  return plot;
}

void run(example::Experiment& experiment, const Settings& settings) {
  require(settings.first.empty() == settings.second.empty(), "expected two files, or none");
  const AnyKernel<double> kernel = kernel_named(settings.kernel);
  const bool files = !settings.first.empty();
  const Sample a = files ? two_sample::read_sample(settings.first, settings.layout)
                         : two_sample::simulated(settings.hurst, 100, 128, 2 * experiment.seed());
  const Sample b = files ? two_sample::read_sample(settings.second, settings.layout, a.channels)
                         : two_sample::simulated(0.5, 100, 128, 2 * experiment.seed() + 1);
  require(!settings.with_times || a.clock == b.clock,
          "--with-times: expected dates in both files, or numbers in both");
  const Eigen::RowVectorXd start = mean_start(a, b);
  const TwoSampleTest test = two_sample_test(
      prepared(a, start, settings), prepared(b, start, settings),
      {settings.permutations, experiment.seed()}, {.tolerance = 1e-3, .normalise = true}, kernel);

  example::Table table({"Set", "Paths"});
  for (const Sample* sample : {&a, &b}) table.add({sample->name, concat(sample->paths.size())});
  std::cout << table << "Squared MMD " << example::significant(test.statistic)
            << ", p = " << example::significant(test.p_value, 3) << ": at the 5% level "
            << (test.p_value <= 0.05 ? "the laws differ.\n" : "no difference shows.\n");
  experiment.record("mmd", test.statistic);
  experiment.record("p_value", test.p_value);
  experiment.save("two_sample.svg", {paths_plot(a, b), test_plot(test)});
}

}  // namespace

int main(int argc, char** argv) {
  example::Experiment experiment("two_sample",
                                 "Tests whether two files of paths come from one law. Without "
                                 "files, it compares fractional Brownian motion with Brownian.");
  Settings settings;
  experiment.option(
      "FIRST", &settings.first,
      "An .npy file of (paths, points[, channels]), or a CSV file with a row per point");
  experiment.option("SECOND", &settings.second, "Another, with the same channels");
  experiment.option("--id", &settings.layout.id, "The CSV column that tells paths apart");
  experiment.option("--time", &settings.layout.time, "The CSV column of times");
  experiment.option("--channels", &settings.layout.channels,
                    "The CSV columns to compare; all by default");
  experiment.option("--from-start", &settings.from_start, "Ignore the values at which paths start");
  experiment.option("--with-times", &settings.with_times,
                    "Compare the times too, not only the order of the points");
  experiment.option("--kernel", &settings.kernel, "The static kernel: linear, gaussian or matern");
  experiment.option("--permutations", &settings.permutations, "How often the labels are shuffled");
  experiment.option("--hurst", &settings.hurst, "The Hurst index of the simulated first set");
  return experiment.run(argc, argv, [&] { run(experiment, settings); });
}
