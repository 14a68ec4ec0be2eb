#pragma once

#include <sigrep/njode/plan.hpp>
#include <sigrep/njode/window_observer.hpp>

namespace sigrep::detail {

/// Shows a row to an observer, and adds its jump to the plan.
template <Real T>
void show_row(CallPlan<T>& plan, WindowObserver& observer, const Series& series, Index row) {
  const double time = series.time(row);
  plan.jump(time, plan.state_before_jump(time), [&](T* inputs, double* point) {
    observer.observe(time, series.readings(row), inputs, point);
    return observer.state().age();
  });
}

/// Begins a window in both, with its first row.
template <Real T>
void start_window(CallPlan<T>& plan, WindowObserver& observer, const Window& window) {
  plan.start();
  observer.start(window.series->time(window.first), window.carried);
  show_row(plan, observer, *window.series, window.first);
}

}  // namespace sigrep::detail
