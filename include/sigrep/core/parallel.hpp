#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <exception>
#include <memory>
#include <sigrep/core/error.hpp>
#include <sigrep/core/scalar.hpp>
#include <vector>

#ifdef _OPENMP
#include <thread>

#include <omp.h>
#include <pthread.h>
#endif

namespace sigrep {

/// How a batched call runs. Results never depend on it.
struct Execution {
  int threads = 0;  ///< 0 takes OpenMP's default. Without OpenMP there is one thread.
};

/// Throws InvalidInput on a negative number of threads.
inline void require_thread_count(int threads) {
  require(threads >= 0, "threads: expected 0 (all) or more, got ", threads);
}

/// The number of workers that `parallel_for(tasks, threads, ...)` may use, at least 1.
inline int worker_count([[maybe_unused]] Index tasks, int threads) {
  require_thread_count(threads);
#ifdef _OPENMP
  const int allowed = threads == 0 ? omp_get_max_threads() : threads;
  return static_cast<int>(std::clamp<Index>(tasks, 1, allowed));
#else
  return 1;
#endif
}

#ifdef _OPENMP
namespace detail {

/// Whether this process is a fork. libgomp would wait there for the team of the thread that forked,
/// whoever's loop started that team, although its threads stayed in the parent.
inline std::atomic<bool> is_fork = false;
inline const int fork_handler = pthread_atfork(nullptr, nullptr, [] { is_fork = true; });

/// Calls `run(body, task, worker)` for each task on a team, and rethrows the lowest task's error.
[[gnu::noinline]] inline void run_on_team(Index tasks, int workers,
                                          void (*run)(const void*, Index, int), const void* body) {
  std::exception_ptr error;
  std::atomic<Index> first_failed = tasks;
  const auto lead_team = [&] {
#pragma omp parallel for schedule(dynamic) num_threads(workers)
    for (Index task = 0; task < tasks; ++task) {
      if (task > first_failed.load(std::memory_order_relaxed)) continue;
      try {
        run(body, task, omp_get_thread_num());
      } catch (...) {
#pragma omp critical(sigrep_first_error)
        if (task < first_failed) {
          first_failed = task;
          error = std::current_exception();
        }
      }
    }
  };
  if (is_fork && omp_get_level() == 0) {
    std::thread(lead_team).join();  // a new thread gets a new team
  } else {
    lead_team();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace detail
#endif

/// Calls `body(task, worker)` for each task in [0, tasks); `worker` indexes per-thread scratch.
/// If tasks throw, the exception of the lowest one reaches the caller, as in a serial loop.
/// It also works after `fork`, where each call starts its threads anew.
template <std::invocable<Index, int> Body>
void parallel_for(Index tasks, int threads, Body&& body) {
  // One out-of-line copy of the body, so that it rounds alike on any number of threads.
  const auto run = [&](Index task, int worker) __attribute__((noinline)) { body(task, worker); };
  const int workers = worker_count(tasks, threads);
  if (workers == 1) {
    for (Index task = 0; task < tasks; ++task) run(task, 0);
    return;
  }
#ifdef _OPENMP
  const auto call = [](const void* erased, Index task, int worker) {
    (*static_cast<decltype(run)*>(erased))(task, worker);
  };
  detail::run_on_team(tasks, workers, call, &run);
#endif
}

/// For a loop that needs no memory of its own.
struct NoWorkspace {};

/// Calls `body(item, workspace)` for each item in [0, count), in tasks of `per_task` items.
/// Each thread that takes part has its own `Workspace`, made from `arguments`.
template <class Workspace = NoWorkspace, std::invocable<Index, Workspace&> Body, class... Arguments>
  requires std::constructible_from<Workspace, const Arguments&...>
void parallel_chunks(Index count, Index per_task, int threads, Body&& body,
                     const Arguments&... arguments) {
  const Index tasks = ceil_div(count, per_task);
  const auto workers = static_cast<std::size_t>(worker_count(tasks, threads));
  std::vector<std::unique_ptr<Workspace>> workspaces(workers);
  parallel_for(tasks, threads, [&](Index task, int worker) {
    auto& workspace = workspaces[static_cast<std::size_t>(worker)];
    if (!workspace) workspace.reset(new Workspace(arguments...));  // by its own thread
    const Index end = std::min(count, (task + 1) * per_task);
    for (Index item = task * per_task; item < end; ++item) body(item, *workspace);
  });
}

}  // namespace sigrep
