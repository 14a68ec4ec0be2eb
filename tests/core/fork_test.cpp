#include <algorithm>
#include <sigrep/core/parallel.hpp>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "support/test.hpp"

namespace sigrep::test {
namespace {

bool runs_each_task_once() {
  std::vector<int> runs(100);
  parallel_for(10, 3, [&](Index outer, int) {
    parallel_for(10, 2, [&](Index inner, int) { ++runs[10 * outer + inner]; });
  });
  return std::ranges::count(runs, 1) == 100;
}

/// Whether a threaded loop works here, and then in that many generations of forks.
bool works_in_forks(int generations) {
  if (!runs_each_task_once()) return false;
  if (generations == 0) return true;
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);  // ends a child that hangs
    _exit(works_in_forks(generations - 1) ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

TEST_CASE("parallel_for works in a fork of a process that has used threads", "[fork]") {
  CHECK(works_in_forks(2));
}

}  // namespace sigrep::test
