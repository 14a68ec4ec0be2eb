// Path transforms, series and simulators. `each` is the time for one value of the input.

#include <sigrep/data.hpp>
#include <sigrep/process.hpp>

#include "support/sweep.hpp"
#include "support/walks.hpp"

namespace sigrep::bench {
namespace {

template <int Dim>
void add_transforms(const Sweep& sweep, Index points) {
  const Walks<double, Dim> walks(1, points);
  const auto add = [&](const char* row, const auto& transform) {
    sweep.add(row, points * Dim, [=] { return transform(walks.batch()[0]); });
  };
  const Vector<double> times = Vector<double>::LinSpaced(points, 0, 1);
  const Eigen::ArrayXX<bool> observed = walks.batch()[0].array().sin() > 0;
  add("add_time", [](const auto& path) { return add_time(path); });
  add("add_basepoint", [](const auto& path) { return add_basepoint(path); });
  add("lead_lag", [](const auto& path) { return lead_lag(path); });
  add("invisibility_reset", [](const auto& path) { return invisibility_reset(path); });
  add("scale", [](const auto& path) { return scale(path, 2); });
  add("interpolate_observations",
      [=](const auto& path) { return interpolate_observations(times, path, observed); });
  add("transformed", [=](const auto& path) {
    return transformed(BatchView<double, Dim>(path.data(), points / 50, 50),
                       [](const auto& one) { return add_basepoint(one); });
  });
  add("Series::push_back", [=](const auto& path) {
    Series series(Dim);
    for (Index point = 0; point < points; ++point) series.push_back(times[point], path.row(point));
    return series.size();
  });
}

void add_series(const Sweep& sweep, Index channels, Index rows) {
  const MarkovProcess process = walk_process(channels);
  const Sampling sampling{.paths = rows / 50, .steps = 49, .observed = 1};
  const Simulation drawn = simulate(process, sampling);
  const Index values = rows * channels;
  sweep.add("simulate", values, [=] { return simulate(process, sampling); });
  sweep.add("expectation", 50 * channels,
            [=] { return process.expectation(drawn.series[0], drawn.times); });
  sweep.add("hold_out", values, [=] { return hold_out(drawn.series, 0.2); });
  sweep.add("fit_channel_scales", values,
            [=] { return fit_channel_scales(drawn.series, channels); });
}

template <int Dim>
bool add_dimension() {
  for (const Index points : {2000, 20'000}) {
    const Sweep sweep{concat(points, " x ", Dim)};
    add_transforms<Dim>(sweep, points);
    add_series(sweep, Dim, points);
  }
  return true;
}

[[maybe_unused]] const bool added = add_dimension<1>() && add_dimension<5>() && add_dimension<37>();

}  // namespace
}  // namespace sigrep::bench

BENCHMARK_MAIN();
