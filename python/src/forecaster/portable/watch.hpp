#pragma once

#include <chrono>
#include <optional>
#include <sigrep/njode/progress.hpp>
#include <sstream>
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

  bool operator()(const FitStatus& status) {
    if (!write_.is_none()) progress_(status);
    const bool reports = status.epoch_ended && !on_epoch_.is_none();
    const auto now = std::chrono::steady_clock::now();
    if (!reports && text_.view().empty() && now < next_look_) return true;
    next_look_ = now + std::chrono::milliseconds(50);
    const nanobind::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
      if (!text_.view().empty()) write_(text_.str());
      text_.str("");
      return !reports ||
             nanobind::cast<bool>(on_epoch_(status.epoch, status.epochs, status.train_loss,
                                            status.validation_loss, status.best_epoch));
    } catch (nanobind::python_error& error) {
      error_.emplace(std::move(error));
      return false;
    }
  }

  /// Raises the exception that stopped the fit, if one did. Keeping it would form a cycle with its
  /// traceback.
  void raise() {
    if (error_) throw *std::exchange(error_, std::nullopt);
  }

 private:
  nanobind::object write_, on_epoch_;
  std::ostringstream text_;
  Progress progress_{text_};
  std::chrono::steady_clock::time_point next_look_;
  std::optional<nanobind::python_error> error_;
};

}  // namespace sigrep::python
