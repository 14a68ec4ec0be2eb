#pragma once

#include <sigrep/njode/equation_observer.hpp>
#include <sigrep/njode/summary_observer.hpp>
#include <variant>

namespace sigrep::detail {

/// The observer that a model's calibration names, among those that read one window at a time.
/// Each has the members of SummaryObserver.
class WindowObserver {
 public:
  WindowObserver(const NjodeShape& shape, const Calibration& calibration)
      : any_(calibration.observer == ObserverKind::equation
                 ? Any(EquationObserver(shape, calibration))
                 : Any(SummaryObserver(shape, calibration))) {}

  void start(double time, const LastReadings& carried) {
    std::visit([&](auto& one) { one.start(time, carried); }, any_);
  }

  template <Real T>
  void observe(double time, std::span<const Reading> readings, T* inputs, double* point) {
    std::visit([&](auto& one) { one.observe(time, readings, inputs, point); }, any_);
  }

  template <Real T>
  Frame<T> frame(Index channel, double time) const {
    return std::visit([&](auto& one) { return one.template frame<T>(channel, time); }, any_);
  }

  template <Real T>
  bool believes(const Frame<T>& frame, double value) const {
    return std::visit([&](auto& one) { return one.believes(frame, value); }, any_);
  }

  const WindowState& state() const {
    return *std::visit([](const WindowState& one) { return &one; }, any_);
  }

  static void visit_fields(auto& self, auto&& visit) {
    std::visit([&]<class One>(One& one) { One::visit_fields(one, visit); }, self.any_);
  }

 private:
  using Any = std::variant<SummaryObserver, EquationObserver>;
  Any any_;
};

}  // namespace sigrep::detail
