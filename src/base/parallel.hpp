#pragma once

#include <functional>

namespace grouser {

/// `threads`, or for 0 the number of cores that this process may use.
int thread_count(int threads);

/// Runs `job(0)` to `job(count - 1)`, started in that order, on the caller and up to `threads - 1`
/// workers (0: one thread per core). If jobs throw, rethrows one exception after all have ended. No
/// job may wait for another or read its output; results are then independent of `threads`.
void parallel_for(int count, int threads, const std::function<void(int)>& job);

}  // namespace grouser
