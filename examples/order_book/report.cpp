#include "order_book/report.hpp"

#include <iostream>
#include <numeric>
#include <sigrep/core/error.hpp>

#include "order_book/bootstrap.hpp"

namespace order_book {

using example::significant;

void report_errors(example::Experiment& experiment, const Windows& windows,
                   const Eigen::ArrayXd& truth, const Eigen::ArrayXd& linear,
                   const Eigen::ArrayXd& model) {
  const std::array<std::string, 3> names{"last observation", "linear regression", "PD-NJ-ODE"};
  const std::array<std::string, 3> keys{"last_observation", "linear", "model"};
  const std::array<Eigen::ArrayXd, 3> errors{truth.square(), (linear - truth).square(),
                                             (model - truth).square()};
  Index block = 1;  // the most windows that overlap
  for (auto window = windows.begin(); window != windows.end(); ++window) {
    block =
        std::max(block, std::lower_bound(window, windows.end(), *window + seen + ahead) - window);
  }
  example::Table table(
      {"Table 3", "MSE", "ratio", "less last observation [95%]", "less linear [95%]"});
  example::Plot plot({.title = "Squared error saved against the last observation",
                      .x_label = "update",
                      .y_label = "running sum"});
  for (std::size_t i = 0; i < errors.size(); ++i) {
    std::vector<std::string> row{names[i], significant(errors[i].mean()), ""};
    experiment.record(keys[i], errors[i].mean());
    if (i > 0 && errors[0].mean() > 0) {
      const double ratio = errors[i].mean() / errors[0].mean();
      row.back() = example::fixed(ratio, 3);
      experiment.record(keys[i] + "_ratio", ratio);
    }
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
    plot.line(windows, saved, {.label = names[i], .color = i == 0 ? example::ink : -1});
  }
  std::cout << table << '\n';
  experiment.save("order_book.svg", {plot});
}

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

}  // namespace order_book
