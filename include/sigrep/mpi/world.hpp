#pragma once

#include <cmath>
#include <cstdint>
#include <exception>
#include <memory>
#include <numeric>
#include <sigrep/core/error.hpp>
#include <sigrep/core/finite.hpp>
#include <sigrep/njode/communicator.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mpi.h>

namespace sigrep::mpi {

/// The processes of an MPI communicator, which the caller has initialised and keeps alive.
/// Every process must make the same calls on it, in the same order, from one thread. Its messages
/// go through a duplicate of the communicator, so they cannot cross the caller's.
class World final : public Communicator {
 public:
  /// `weight` is this process's share of each batch, relative to the others': give a faster
  /// machine more.
  explicit World(MPI_Comm comm = MPI_COMM_WORLD, double weight = 1) : comm_(comm) {
    int initialised = 0;
    MPI_Initialized(&initialised);
    require(initialised != 0, "mpi::World: call MPI_Init_thread first");
    own_ = duplicate(comm);
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
    together([&] {
      require(is_finite(weight) && weight > 0, "weight: expected a positive number, got ", weight);
    });
    std::vector<double> ends(static_cast<std::size_t>(size_) + 1);
    MPI_Allgather(&weight, 1, MPI_DOUBLE, &ends[1], 1, MPI_DOUBLE, *own_);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    from_ = ends.data()[rank_] / ends.back();
    to_ = ends.data()[rank_ + 1] / ends.back();
  }

  MPI_Comm comm() const { return comm_; }  ///< The caller's communicator.
  int rank() const { return rank_; }       ///< This process's number in it.
  int size() const { return size_; }       ///< The number of processes.

  ///@{
  /// As in Communicator.
  std::pair<Index, Index> shard(Index count) const override {
    const auto total = static_cast<double>(count);
    return {std::llround(from_ * total), std::llround(to_ * total)};
  }
  void sum(std::span<float> values) override { sum_as(values, MPI_FLOAT); }
  void sum(std::span<double> values) override { sum_as(values, MPI_DOUBLE); }
  ///@}

  /// If any process has an error, all throw that of the lowest rank, with the rank in front.
  void agree(const std::exception_ptr& error) override {
    int failed = error ? rank_ : size_;
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, *own_);
    if (failed == size_) return;
    std::string report = failed == rank_ ? describe(error) : "";
    broadcast(report, MPI_CHAR, failed);
    const std::string message = concat("rank ", failed, ": ", report.substr(1));
    if (report.front() == invalid_input) throw InvalidInput(message);
    if (report.front() == divergence) throw Divergence(message);
    throw Error(message);
  }

  /// Throws in all processes unless all pass the same `value`; `what` names it.
  void require_same(std::uint64_t value, const char* what) {
    std::uint64_t first = value;
    MPI_Bcast(&first, 1, MPI_UINT64_T, 0, *own_);
    together([&] { require(value == first, what, " differ from those of rank 0"); });
  }

  /// Gives every process the contents of the vector or string in process `root`.
  template <class Container>
  void broadcast(Container& values, MPI_Datatype type, int root) const {
    std::uint64_t count = values.size();
    MPI_Bcast(&count, 1, MPI_UINT64_T, root, *own_);
    values.resize(count);
    MPI_Bcast(values.data(), checked_count(count), type, root, *own_);
  }

  /// Sends a vector, whose size `checked_count` has passed, to the process `to`.
  template <Real Value>
  void send(const std::vector<Value>& values, MPI_Datatype type, int to) const {
    MPI_Send(values.data(), checked_count(values.size()), type, to, 0, *own_);
  }

  /// Replaces `values` by those that the process `from` sends.
  template <Real Value>
  void receive(std::vector<Value>& values, MPI_Datatype type, int from) const {
    MPI_Status status;
    int count = 0;
    MPI_Probe(from, 0, *own_, &status);
    MPI_Get_count(&status, type, &count);
    values.resize(static_cast<std::size_t>(count));
    MPI_Recv(values.data(), count, type, from, 0, *own_, MPI_STATUS_IGNORE);
  }

  /// MPI counts in int.
  static int checked_count(std::size_t count) {
    require(std::in_range<int>(count), "mpi: a message of ", count, " values is too long");
    return static_cast<int>(count);
  }

 private:
  // The first character of a report.
  static constexpr char invalid_input = 'i';
  static constexpr char divergence = 'd';
  static constexpr char other = 'o';

  // A World may outlive MPI_Finalize, which has then freed the duplicate.
  static std::shared_ptr<MPI_Comm> duplicate(MPI_Comm comm) {
    auto copy = std::make_unique<MPI_Comm>();
    MPI_Comm_dup(comm, copy.get());
    return {copy.release(), [](MPI_Comm* own) {
              int finalised = 0;
              MPI_Finalized(&finalised);
              if (finalised == 0) MPI_Comm_free(own);
              delete own;
            }};
  }

  static std::string describe(const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (const InvalidInput& caught) {
      return concat(invalid_input, caught.what());
    } catch (const Divergence& caught) {
      return concat(divergence, caught.what());
    } catch (const std::exception& caught) {
      return concat(other, caught.what());
    } catch (...) {
      return concat(other, "an exception without a message");
    }
  }

  template <Real T>
  void sum_as(std::span<T> values, MPI_Datatype type) const {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), checked_count(values.size()), type, MPI_SUM, *own_);
  }

  MPI_Comm comm_;
  std::shared_ptr<MPI_Comm> own_;
  int rank_ = 0;
  int size_ = 1;
  double from_ = 0;
  double to_ = 1;
};

}  // namespace sigrep::mpi
