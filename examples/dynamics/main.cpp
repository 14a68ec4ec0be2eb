// Learns four controlled systems from signatures and from reservoirs, and plots error against cost.

#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>
#include <sigrep/reservoir/sketch.hpp>

#include "dynamics/contest.hpp"
#include "support/experiment.hpp"

namespace {

using namespace sigrep;
using namespace dynamics;

template <int Dim, int Depth>
auto exact() {
  return method<SignatureStream<double, Dim, Depth>>("signature", concat("depth ", Depth));
}

template <int Dim, int Depth, int Size>
auto projected() {
  return method<ProjectedSignature<double, Dim, Depth, Size>>(
      "projection", concat("depth ", Depth, ", k ", Size));
}

template <int Dim, int Depth, int Size>
auto sketch() {
  return method<SignatureSketch<double, Dim, Depth, Size>>("sketch",
                                                           concat("depth ", Depth, ", k ", Size));
}

template <int Dim, int Size>
auto dense() {
  return method<RandomizedSignature<double, Dim, Size>>("dense", concat("k ", Size));
}

template <int Dim, int Size>
auto shift() {
  return method<ShiftReservoir<double, Dim, Size>>("shift", concat("k ", Size));
}

/// Training and test paths from independent streams. The matrices use the seed's low streams.
template <class Simulate>
auto two_sets(Simulate simulate) {
  return [=](Index train, Index test, std::uint64_t seed) {
    return std::pair(simulate(train, Random(seed, 1'000'001)),
                     simulate(test, Random(seed, 1'000'002)));
  };
}

auto factors(bool isotropic) {
  return two_sets(
      [=](Index count, Random random) { return hidden_factors(count, random, isotropic); });
}

/// The hidden factors, seen along the principal directions of the training paths.
std::pair<Data<3>, Data<3>> factors_after_pca(Index train, Index test, std::uint64_t seed) {
  const auto sets = factors(false)(train, test, seed);
  const auto directions = principal_directions(sets.first);
  const auto project = [&](const Data<20>& data) {
    Data<3> narrow{.targets = data.targets};
    for (Index index = 0; index < data.paths.size(); ++index)
      narrow.paths.push_back(data.paths[index].lazyProduct(directions));
    return narrow;
  };
  return {project(sets.first), project(sets.second)};
}

/// Prints and records one task, and returns its panel.
example::Plot report(example::Experiment& experiment, const std::string& task,
                     const std::vector<Outcome>& outcomes) {
  const std::vector<std::string> families{"signature", "projection", "sketch", "dense", "shift"};
  std::map<std::string, std::vector<double>> costs, means, lows, highs;
  example::Table table({task, "Mean error", "Best seed", "Worst seed", "us per path", "Settings"});
  for (const auto& [family, size, settings, errors, microseconds] : outcomes) {
    const std::string name = concat(family, ", ", size);
    const double mean =
        std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size());
    const auto [low, high] = std::ranges::minmax(errors);
    table.add({name, example::scientific(mean), example::scientific(low), example::scientific(high),
               example::fixed(microseconds, 1), settings});
    experiment.record(concat("tasks/", task, '/', name, "/errors"), errors);
    experiment.record(concat("tasks/", task, '/', name, "/microseconds"), microseconds);
    if (task == "double_well" && name == "dense, k 222") experiment.record("double_well", mean);
    costs[family].push_back(microseconds);
    means[family].push_back(mean);
    lows[family].push_back(low);
    highs[family].push_back(high);
  }
  std::cout << table << '\n' << std::flush;

  example::Plot plot({.title = task,
                      .x_label = "microseconds to predict a path",
                      .y_label = "test error",
                      .log_x = true,
                      .log_y = true});
  for (int color = 0; const std::string& family : families) {
    if (costs.contains(family)) {
      plot.band(costs[family], lows[family], highs[family], {.color = color});
      plot.line(costs[family], means[family], {.label = family, .color = color, .markers = true});
    }
    ++color;
  }
  return plot;
}

void run(example::Experiment& experiment, const std::vector<std::string>& tasks, int seeds) {
  require(seeds >= 1, "--seeds: expected 1 or more, got ", seeds);
  const auto play = [&]<int Dim>(const Task<Dim>& task, const std::vector<Method<Dim>>& methods) {
    return std::function(
        [=, seed = experiment.seed()] { return contest(task, methods, seed, seeds); });
  };
  const std::vector in_3{exact<3, 3>(),          exact<3, 4>(),       exact<3, 5>(),
                         projected<3, 5, 128>(), sketch<3, 5, 128>(), dense<3, 64>(),
                         dense<3, 364>(),        shift<3, 128>(),     shift<3, 1024>()};
  const std::vector in_20{exact<20, 2>(),  exact<20, 3>(),   sketch<20, 4, 256>(),
                          dense<20, 64>(), shift<20, 256>(), shift<20, 1024>()};
  const std::vector<int> alike(20);
  std::vector<int> time_and_noise(21, 1);
  time_and_noise[0] = 0;

  const std::map<std::string, std::function<std::vector<Outcome>()>> contests{
      {"double_well", play(Task<2>{10'000, 10'000, two_sets(double_well)},
                           {exact<2, 4>(), exact<2, 6>(), exact<2, 7>(), sketch<2, 6, 64>(),
                            dense<2, 64>(), dense<2, 222>(), shift<2, 64>(), shift<2, 222>()})},
      {"rolling_sphere", play(Task<3>{1500, 10'000, two_sets(rolling_sphere), {0, 0, 0}}, in_3)},
      {"hidden_factors", play(Task<20>{1500, 10'000, factors(false), alike}, in_20)},
      {"factors_after_pca", play(Task<3>{1500, 10'000, factors_after_pca, {0, 0, 0}}, in_3)},
      {"isotropic_factors", play(Task<20>{1500, 10'000, factors(true), alike}, in_20)},
      {"fractional_ou", play(Task<21>{150, 1000, two_sets(fractional_ou), time_and_noise},
                             {exact<21, 2>(), exact<21, 3>(), sketch<21, 4, 256>(), dense<21, 64>(),
                              shift<21, 64>(), shift<21, 256>()})}};
  for (const std::string& task : tasks)
    require(contests.contains(task), "--tasks: there is no task ", task, "; see --help");
  std::vector<example::Plot> panels;
  panels.reserve(tasks.size());
  for (const std::string& task : tasks)
    panels.push_back(report(experiment, task, contests.at(task)()));
  experiment.save("error_against_cost.svg", panels);
}

}  // namespace

int main(int argc, char** argv) {
  example::Experiment experiment(
      "dynamics", "Compares signatures and reservoirs at learning controlled systems.");
  std::vector<std::string> tasks{"double_well",       "rolling_sphere",    "hidden_factors",
                                 "factors_after_pca", "isotropic_factors", "fractional_ou"};
  int seeds = 5;
  experiment.option("--tasks", &tasks, "The tasks to run");
  experiment.option("--seeds", &seeds, "How many seeds to score, from --seed on");
  return experiment.run(argc, argv, [&] { run(experiment, tasks, seeds); });
}
