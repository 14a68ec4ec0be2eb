#pragma once

#include <concepts>
#include <exception>
#include <sigrep/core/scalar.hpp>
#include <span>
#include <utility>

namespace sigrep {

/// How several processes share one training run. This base class is a single process.
///
/// Every process is given the same data and options, and draws the same batches. Each works on its
/// shard of a batch, and all take the same step from the summed gradient.
class Communicator {
 public:
  virtual ~Communicator() = default;

  /// This process's part [first, last) of `count` series. The parts of all cover each series once.
  virtual std::pair<Index, Index> shard(Index count) const { return {0, count}; }

  ///@{
  /// Replaces each value by its sum over all processes.
  virtual void sum(std::span<float> /*values*/) {}
  virtual void sum(std::span<double> /*values*/) {}
  ///@}

  /// Called by all processes before they sum. If any has an error, all must throw its message.
  virtual void agree(const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  }

  /// Runs `work`, such as reading a shard. If it throws in any process, all throw as in `agree`,
  /// and none is left waiting.
  template <std::invocable Work>
  void together(Work&& work) {
    std::exception_ptr error;
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    agree(error);
  }
};

}  // namespace sigrep
