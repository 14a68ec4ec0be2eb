#pragma once

#include <array>
#include <sigrep/njode/window_observer.hpp>

namespace sigrep::detail {

/// What a Filter's two readers know of the rows, where each has a WindowObserver of its own.
class WindowReaders {
 public:
  WindowReaders(const NjodeShape& shape, const Calibration& calibration)
      : readers_{WindowObserver(shape, calibration), WindowObserver(shape, calibration)} {}

  /// Takes in what does not depend on a window, and says whether the row makes the state jump.
  bool take(double /*time*/, std::span<const Reading> /*readings*/) { return true; }

  /// Starts a reader's window, with what the `serving` one knows.
  void restart(std::size_t reader, std::size_t serving, double time) {
    readers_[reader].start(time, readers_[serving].state().last());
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
  double time(std::size_t reader) const { return readers_[reader].state().time(); }
  double jump_time(std::size_t reader) const { return time(reader); }
  double age(std::size_t reader) const { return readers_[reader].state().age(); }

  static void visit_fields(auto& self, auto&& visit) {
    visit("reader0.history", self.readers_[0]);
    visit("reader1.history", self.readers_[1]);
  }

 private:
  std::array<WindowObserver, 2> readers_;
};

}  // namespace sigrep::detail
