#pragma once

#include <chrono>
#include <cmath>
#include <ostream>
#include <sigrep/core/error.hpp>
#include <sigrep/core/scalar.hpp>

namespace sigrep {

/// Where training stands. A callback gets it after every update.
struct FitStatus {
  Index epoch = 0;             ///< The epoch of that update, from 1.
  Index epochs = 0;            ///< The most that will run.
  Index update = 0;            ///< The updates so far.
  Index updates = 0;           ///< The most that will run.
  bool epoch_ended = false;    ///< Whether the update ended its epoch, so that validation has run.
  double train_loss = 0;       ///< The mean over this epoch so far.
  double validation_loss = 0;  ///< The latest.
  Index best_epoch = 0;        ///< The epoch of the least validation loss; 0 is before training.
};

/// How training ended.
struct FitReport {
  Index epochs = 0;            ///< The epochs that were begun.
  Index best_epoch = 0;        ///< The epoch whose weights the model has; 0 is before training.
  double validation_loss = 0;  ///< Their loss.
  bool stopped = false;        ///< Whether the callback ended the run.
};

/// A callback that writes the losses and the time left, about every two seconds and at the end.
class Progress {
 public:
  /// The stream must outlive the callback.
  explicit Progress(std::ostream& out) : out_(&out) {}

  /// Takes in one update.
  void operator()(const FitStatus& status) {
    const Clock::time_point now = Clock::now();
    if (first_update_ == 0) {
      first_update_ = status.update;
      start_ = written_ = now;
    }
    const std::chrono::seconds pause(status.epoch_ended ? 2 : 10);
    if (now - written_ < pause && status.update < status.updates) return;
    written_ = now;
    const double left = std::chrono::duration<double>(now - start_).count() *
                        static_cast<double>(status.updates - status.update) /
                        static_cast<double>(std::max<Index>(status.update - first_update_, 1));
    *out_ << concat("epoch ", status.epoch, "/", status.epochs, "  loss ", status.train_loss,
                    "  validation ", status.validation_loss, "  best epoch ", status.best_epoch,
                    "  ", std::lround(left), " s left\n")
          << std::flush;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::ostream* out_;
  Index first_update_ = 0;
  Clock::time_point start_;
  Clock::time_point written_;
};

}  // namespace sigrep
