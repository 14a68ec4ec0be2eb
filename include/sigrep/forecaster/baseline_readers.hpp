#pragma once

#include <sigrep/forecaster/baseline_observer.hpp>

namespace sigrep::detail {

/// WindowReaders for a Forecaster. Its baseline has no windows, so both readers share one observer.
class BaselineReaders {
 public:
  BaselineReaders(const ForecasterParts& parts, const Calibration& calibration)
      : observer_(parts, calibration) {}

  bool take(double time, std::span<const Reading> readings) {
    return observer_.take(time, readings);
  }

  void restart(std::size_t /*reader*/, std::size_t /*serving*/, double /*time*/) {}

  void write(std::size_t /*reader*/, double /*time*/, std::span<const Reading> /*readings*/,
             float* inputs, double* point) const {
    observer_.write(inputs, point);
  }

  template <Real T>
  Frame<T> frame(std::size_t /*reader*/, Index channel, double time,
                 std::span<const Reading> known) {
    return observer_.frame(channel, time, known);
  }

  double time(std::size_t /*reader*/) const { return observer_.time(); }
  double jump_time(std::size_t /*reader*/) const { return observer_.notebook().time(); }
  double age(std::size_t /*reader*/) const { return observer_.age(); }

  static void visit_fields(auto& self, auto&& visit) {
    BaselineObserver::visit_fields(self.observer_, visit);
  }

 private:
  BaselineObserver observer_;
};

}  // namespace sigrep::detail
