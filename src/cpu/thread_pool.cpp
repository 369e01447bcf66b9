// Eigen's pool, asleep when idle: docs/performance.md compares it with the others.

#include "cpu/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <charconv>
#include <unsupported/Eigen/CXX11/ThreadPool>

#include "cpu/abi.h"
#include "support/environment.h"
#include "support/text.h"

namespace tw::cpu {
namespace {

constexpr int max_threads = 1024;
/// Enough to even out the load, and few enough that taking one costs nothing.
constexpr int64_t chunks_per_thread = 16;

std::atomic<Eigen::ThreadPool*> shared_pool = nullptr;

Eigen::ThreadPool& pool() {
  // A child has none of the threads, so it forgets the pool and makes its own. No pool is ever
  // destroyed, so that a launch from a static destructor still works.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { shared_pool = nullptr; });
  if (shared_pool == nullptr) {
    auto made = std::make_unique<Eigen::ThreadPool>(thread_count() - 1, /*allow_spinning=*/false);
    Eigen::ThreadPool* none = nullptr;
    if (shared_pool.compare_exchange_strong(none, made.get())) std::ignore = made.release();
  }
  return *shared_pool;
}

/// Each thread starts on its own share, so that it meets the same data in its cache launch after
/// launch, and then helps with the others. Nobody waits for a thread that is slow to wake.
class Job {
 public:
  Job(int64_t count, int threads, const std::function<void(int64_t, int64_t)>& body)
      : body_(body),
        chunk_(std::max<int64_t>(count / (threads * chunks_per_thread), 1)),
        shares_(threads),
        unfinished_(count) {
    for (int i = 0; i < threads; ++i) {
      shares_[i].next = count * i / threads;
      shares_[i].end = count * (i + 1) / threads;
    }
  }

  void work(size_t thread) {
    int64_t done = 0;
    for (size_t turn = 0; turn < shares_.size(); ++turn) {
      Share& share = shares_[(thread + turn) % shares_.size()];
      for (int64_t first = 0; (first = share.next.fetch_add(chunk_)) < share.end;) {
        const int64_t end = std::min(first + chunk_, share.end);
        body_(first, end);
        done += end - first;
      }
    }
    if (done != 0 && unfinished_.fetch_sub(done) == done) unfinished_.notify_one();
  }

  void wait() const {
    // The others are in their last chunk, which is usually shorter than a sleep and a wake.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (const int64_t left = unfinished_) {
      if (std::chrono::steady_clock::now() > deadline) unfinished_.wait(left);
    }
  }

 private:
  struct alignas(abi::cache_line) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  /// A late thread finds no chunk, and so never calls this after its owner has returned.
  const std::function<void(int64_t, int64_t)>& body_;
  int64_t chunk_;
  std::vector<Share> shares_;
  std::atomic<int64_t> unfinished_;
};

int read_thread_count() {
  if (const auto setting = environment_variable("TILEWRIGHT_THREADS")) {
    int count = 0;
    const char* end = setting->data() + setting->size();
    if (std::from_chars(setting->data(), end, count).ptr != end || count < 1 ||
        count > max_threads) {
      throw UsageError(
          cat("TILEWRIGHT_THREADS is '", *setting, "'; expected a number from 1 to ", max_threads));
    }
    return count;
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, max_threads);
}

}  // namespace

int thread_count() {
  static const int count = read_thread_count();
  return count;
}

void parallel_for(int64_t count, const std::function<void(int64_t, int64_t)>& body) {
  const int threads = static_cast<int>(std::min<int64_t>(thread_count(), count));
  if (threads <= 1) {
    body(0, count);
    return;
  }
  const auto job = std::make_shared<Job>(count, threads, body);
  for (int thread = 1; thread < threads; ++thread)
    pool().Schedule([job, thread] { job->work(thread); });
  job->work(0);
  job->wait();
}

}  // namespace tw::cpu
