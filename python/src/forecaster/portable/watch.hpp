#pragma once

#include <chrono>
#include <optional>
#include <sigrep/njode/progress.hpp>
#include <sstream>
#include <thread>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

namespace sigrep::python {

/// Follows a fit that runs without the GIL. It takes the GIL only now and then: to write the
/// progress, to call the user, and to let Python handle Ctrl-C. An exception stops the fit, and
/// waits.
class Watch {
 public:
  /// `write` takes the progress as text, and `on_epoch` each epoch's figures. Each may be None.
  Watch(nanobind::object write, nanobind::object on_epoch)
      : write_(std::move(write)), on_epoch_(std::move(on_epoch)) {}

  /// The callback of training.
  bool operator()(const FitStatus& status) {
    has_model_ = true;
    if (!write_.is_none()) progress_(status);
    bool proceeds = true;
    if (!text_.view().empty()) in_python([&] { write_(text_.str()); });
    text_.str("");
    if (status.epoch_ended && !on_epoch_.is_none()) {
      in_python([&] {
        proceeds = nanobind::cast<bool>(on_epoch_(status.epoch, status.epochs, status.train_loss,
                                                  status.validation_loss, status.best_epoch));
      });
    }
    poll();
    return proceeds && !error_;
  }

  /// Looks for Ctrl-C. Work that has no model to keep yet is then abandoned. Any thread may call
  /// it.
  void poll() {
    if (std::this_thread::get_id() != caller_) return;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) return;
    next_look_ = now + std::chrono::milliseconds(50);
    look_for_signals();
    if (!has_model_) raise();
  }

  /// Runs Python's handlers of signals.
  void look_for_signals() {
    in_python([] {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    });
  }

  /// Raises the waiting exception, if there is one. Keeping it would form a cycle with its
  /// traceback.
  void raise() {
    if (auto error = std::exchange(error_, std::nullopt)) throw std::move(*error);
  }

 private:
  void in_python(const std::invocable auto& call) {
    const nanobind::gil_scoped_acquire gil;
    try {
      call();
    } catch (nanobind::python_error& error) {
      error_.emplace(std::move(error));
    }
  }

  nanobind::object write_, on_epoch_;
  std::ostringstream text_;
  Progress progress_{text_};
  std::chrono::steady_clock::time_point next_look_;
  std::thread::id caller_ = std::this_thread::get_id();
  bool has_model_ = false;
  std::optional<nanobind::python_error> error_;
};

}  // namespace sigrep::python
