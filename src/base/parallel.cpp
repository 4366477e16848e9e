#include "base/parallel.hpp"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <thread>
#include <tuple>
#include <utility>

namespace grouser {
namespace {

/// A counting semaphore whose `acquire` polls before it sleeps. It wraps `sem_t` because
/// std::counting_semaphore has a spin policy of its own.
class PollingSemaphore {
 public:
  PollingSemaphore() { sem_init(&semaphore_, 0, 0); }
  ~PollingSemaphore() { sem_destroy(&semaphore_); }
  PollingSemaphore(const PollingSemaphore&) = delete;
  PollingSemaphore& operator=(const PollingSemaphore&) = delete;

  void release() { sem_post(&semaphore_); }

  /// Polls for `poll_duration`, calling `between_polls` after each failure, and then sleeps.
  void acquire(std::chrono::microseconds poll_duration, void (*between_polls)()) {
    const auto deadline = std::chrono::steady_clock::now() + poll_duration;
    do {
      if (sem_trywait(&semaphore_) == 0) return;
      between_polls();
    } while (std::chrono::steady_clock::now() < deadline);
    while (sem_wait(&semaphore_) != 0) continue;  // A signal handler interrupted it.
  }

 private:
  sem_t semaphore_;
};

/// True while this thread runs jobs of a pool. A nested `parallel_for` is then serial.
thread_local bool is_in_batch = false;

/// The worker threads of one calling thread. The caller claims jobs as a worker does and waits only
/// for jobs that were claimed, so a worker that the kernel does not schedule delays nothing.
class ThreadPool {
 public:
  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() {
    stopping_ = true;
    for (Worker& worker : workers_) worker.wakeup.release();
  }

  void run_batch(int job_count, int worker_count, const std::function<void(int)>& job) {
    while (std::ssize(workers_) < worker_count) workers_.emplace_back(*this, workers_.size());
    job_ = &job;
    job_count_ = job_count;
    unfinished_count_ = job_count;
    failed_ = false;
    queue_ = {job_count, worker_count};
    for (int index = 0; index < worker_count; ++index) workers_[index].wakeup.release();

    is_in_batch = true;
    run_jobs(caller_index);
    is_in_batch = false;
    // Yielding here would give a whole time slice to any other process on the caller's core.
    batch_done_.acquire(caller_poll_duration, [] {});
    if (failed_) std::rethrow_exception(std::exchange(exception_, nullptr));
  }

 private:
  static constexpr int caller_index = -1;
  /// Several times the latency of a wake-up. A longer wait suggests a preempted worker, which the
  /// kernel can move to the caller's core only once the caller sleeps.
  static constexpr std::chrono::microseconds caller_poll_duration{300};
  /// Covers the serial work between two batches of a training update.
  static constexpr std::chrono::microseconds worker_poll_duration{1000};

  /// One atomic word, so that a late worker cannot claim a job under an earlier batch's limit.
  struct alignas(std::uint64_t) Queue {
    int unclaimed_count;
    int worker_count;  ///< Workers with a lower index may claim jobs.
  };

  struct Worker {
    Worker(ThreadPool& pool, int index)
        : thread([this, &pool, index] { pool.run_worker(index, wakeup); }) {}

    PollingSemaphore wakeup;
    std::jthread thread;
  };

  void run_worker(int worker_index, PollingSemaphore& wakeup) {
    is_in_batch = true;
    while (!stopping_) {
      // On a shared core, yielding deschedules the worker while it holds no job. Spinning would use
      // up its time slice, and it would be preempted inside a job that the caller waits for.
      wakeup.acquire(worker_poll_duration, std::this_thread::yield);
      run_jobs(worker_index);
    }
  }

  /// `job_` and `job_count_` are read only after a claim, which keeps their batch from ending.
  void run_jobs(int worker_index) {
    Queue queue = queue_;
    while (queue.unclaimed_count > 0 && worker_index < queue.worker_count) {
      if (!queue_.compare_exchange_weak(queue, {queue.unclaimed_count - 1, queue.worker_count}))
        continue;
      try {
        if (!failed_) (*job_)(job_count_ - queue.unclaimed_count);
      } catch (...) {
        if (!failed_.exchange(true)) exception_ = std::current_exception();
      }
      if (--unfinished_count_ == 0) batch_done_.release();
      queue = queue_;
    }
  }

  std::atomic<Queue> queue_;
  std::atomic<int> unfinished_count_ = 0;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> stopping_ = false;
  const std::function<void(int)>* job_ = nullptr;
  int job_count_ = 0;
  std::exception_ptr exception_;
  PollingSemaphore batch_done_;
  std::deque<Worker> workers_;  ///< Last, so that they are joined before the rest is destroyed.
};

ThreadPool& get_thread_pool() {
  thread_local std::unique_ptr<ThreadPool> pool;
  // A forked child has none of the workers and cannot join them, so it abandons the pool.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { std::ignore = pool.release(); });
  if (!pool) pool = std::make_unique<ThreadPool>();
  return *pool;
}

}  // namespace

int thread_count(int threads) {
  // A container may grant fewer cores than the machine has.
  static const int usable = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  }();
  return threads > 0 ? threads : usable;
}

void parallel_for(int count, int threads, const std::function<void(int)>& job) {
  const int worker_count = std::min(thread_count(threads), count) - 1;
  if (worker_count > 0 && !is_in_batch) {
    get_thread_pool().run_batch(count, worker_count, job);
    return;
  }
  for (int index = 0; index < count; ++index) job(index);
}

}  // namespace grouser
