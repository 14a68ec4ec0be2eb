#pragma once

#include <array>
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

  const LastReadings& last() const {
    return *std::visit([](auto& one) { return &one.last(); }, any_);
  }

  double time() const {
    return std::visit([](auto& one) { return one.time(); }, any_);
  }

  double age() const {
    return std::visit([](auto& one) { return one.age(); }, any_);
  }

  static void visit_fields(auto& self, auto&& visit) {
    std::visit([&]<class One>(One& one) { One::visit_fields(one, visit); }, self.any_);
  }

 private:
  using Any = std::variant<SummaryObserver, EquationObserver>;
  Any any_;
};

/// A Filter's observer, made of a WindowObserver for each of its two readers.
class WindowObservers {
 public:
  WindowObservers(const NjodeShape& shape, const Calibration& calibration)
      : readers_{WindowObserver(shape, calibration), WindowObserver(shape, calibration)} {}

  /// Takes in what does not depend on a window, and says whether the row makes the state jump.
  bool take(double /*time*/, std::span<const Reading> /*readings*/) { return true; }

  /// Starts a reader's window, with what the `serving` one knows.
  void restart(std::size_t reader, std::size_t serving, double time) {
    readers_[reader].start(time, readers_[serving].last());
  }

  /// Writes a reader's inputs and the encoder's point for the row that was taken.
  template <Real T>
  void write(std::size_t reader, double time, std::span<const Reading> readings, T* inputs,
             double* point) {
    readers_[reader].observe(time, readings, inputs, point);
  }

  template <Real T>
  Frame<T> frame(std::size_t reader, Index channel, double time,
                 std::span<const Reading> /*known*/) {
    return readers_[reader].frame<T>(channel, time);
  }

  /// The times of the last row and of the last jump, and the model's t then.
  double time(std::size_t reader) const { return readers_[reader].time(); }
  double jump_time(std::size_t reader) const { return time(reader); }
  double age(std::size_t reader) const { return readers_[reader].age(); }

  /// Identifies what it takes from a model, beyond the networks and their calibration.
  std::uint64_t fingerprint() const { return 0; }

  static void visit_fields(auto& self, auto&& visit) {
    visit("reader0.history", self.readers_[0]);
    visit("reader1.history", self.readers_[1]);
  }

 private:
  std::array<WindowObserver, 2> readers_;
};

}  // namespace sigrep::detail
