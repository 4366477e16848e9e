#include "base/parallel.hpp"

#include <rapidcheck.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <latch>
#include <set>
#include <thread>

#include "support/errors.hpp"

namespace grouser {
namespace {

/// Runs a batch that ends only once `count` threads hold a job each, and returns their ids.
std::vector<pid_t> collect_thread_ids(int count) {
  std::latch all_started(count);
  std::vector<pid_t> thread_ids(count);
  parallel_for(count, count, [&](int index) {
    thread_ids[index] = gettid();
    all_started.arrive_and_wait();
  });
  return thread_ids;
}

pid_t find_worker_id() {
  const std::vector<pid_t> thread_ids = collect_thread_ids(2);
  return thread_ids[thread_ids[0] == gettid() ? 1 : 0];
}

TEST(ParallelFor, RunsEachJobOnceOnAtMostTheRequestedThreads) {
  collect_thread_ids(6);  // The pool now has more workers than any batch may use.
  EXPECT_TRUE(rc::check([] {
    for (int batch = 0; batch < 20; ++batch) {
      const int job_count = *rc::gen::inRange(0, 200);
      const int max_threads = *rc::gen::resize(100, rc::gen::inRange(1, 6));
      std::vector<int> run_counts(job_count);
      std::vector<pid_t> thread_ids(job_count);
      parallel_for(job_count, max_threads, [&](int index) {
        ++run_counts[index];
        thread_ids[index] = gettid();
      });
      RC_ASSERT(run_counts == std::vector(job_count, 1));
      RC_ASSERT(std::ssize(std::set(thread_ids.begin(), thread_ids.end())) <= max_threads);
    }
  }));
}

TEST(ParallelFor, RethrowsAWorkersExceptionAndRemainsUsable) {
  const pid_t caller_id = gettid();
  std::latch both_started(2);
  const auto throw_on_worker = [&](int /*index*/) {
    both_started.arrive_and_wait();
    if (gettid() != caller_id) throw InputError("job failed");
  };
  EXPECT_EQ(error_of([&] { parallel_for(2, 2, throw_on_worker); }), "job failed");
  EXPECT_THAT(collect_thread_ids(2), testing::Contains(caller_id));
}

TEST(ParallelFor, SupportsNestedCallsAndConcurrentCallers) {
  std::atomic<int> run_count = 0;
  const auto run_batches = [&] {
    for (int batch = 0; batch < 100; ++batch)
      parallel_for(4, 3, [&](int) { parallel_for(5, 2, [&](int) { ++run_count; }); });
  };
  std::thread other_caller(run_batches);
  run_batches();
  other_caller.join();
  EXPECT_EQ(run_count, 2 * 100 * 4 * 5);
}

TEST(ParallelFor, IdleWorkerSleepsAndWakesForTheNextBatch) {
  const pid_t worker_id = find_worker_id();
  const auto is_sleeping = [&] {
    std::string status_line;
    std::getline(std::ifstream(fmt::format("/proc/self/task/{}/stat", worker_id)), status_line);
    return status_line.contains(") S ");
  };
  for (int attempt = 0; attempt < 60'000 && !is_sleeping(); ++attempt) usleep(1000);
  EXPECT_TRUE(is_sleeping());
  EXPECT_EQ(find_worker_id(), worker_id);
}

TEST(ParallelFor, DoesNotWaitForAWorkerThatHasClaimedNoJob) {
  // The handler suspends the worker between batches, as another process on its core would.
  static std::atomic<bool> is_suspended;
  static std::atomic<bool> may_resume;
  may_resume = false;
  const auto original_handler = std::signal(SIGUSR1, [](int /*signal*/) {
    is_suspended = true;
    while (!may_resume) usleep(1000);
    is_suspended = false;
  });
  tgkill(getpid(), find_worker_id(), SIGUSR1);
  while (!is_suspended) usleep(1000);
  std::vector<pid_t> thread_ids(10);
  parallel_for(10, 2, [&](int index) { thread_ids[index] = gettid(); });
  may_resume = true;
  while (is_suspended) usleep(1000);
  std::signal(SIGUSR1, original_handler);
  EXPECT_THAT(thread_ids, testing::Each(gettid()));
}

// ThreadSanitizer does not support new threads after a fork, so `./run races` leaves this out.
TEST(ParallelForAfterFork, ChildStartsItsOwnWorkers) {
  collect_thread_ids(2);
  const pid_t child_id = fork();
  if (child_id == 0) {
    alarm(60);
    collect_thread_ids(2);
    _exit(0);
  }
  int status = -1;
  waitpid(child_id, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace grouser
