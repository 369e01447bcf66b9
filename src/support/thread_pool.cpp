// Eigen's pool, asleep when idle: docs/performance.md compares it with the others.

#include "support/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <charconv>
#include <unsupported/Eigen/CXX11/ThreadPool>

#include "support/environment.h"
#include "support/pages.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw {
namespace {

constexpr int max_threads = 1024;

using Clock = std::chrono::steady_clock;

/// Each thread starts on its own share, so that it meets the same data in its cache launch after
/// launch, and then helps with the others. Nobody waits for a thread that is slow to wake.
class Job {
 public:
  Job(int64_t count, int threads, const std::function<void(int64_t, int64_t)>& body)
      : body_(body),
        least_(std::max<int64_t>(count / threads / 32, 1)),
        shares_(threads),
        unfinished_(count) {
    for (int i = 0; i < threads; ++i) {
      shares_[i].next = count * i / threads;
      shares_[i].end = count * (i + 1) / threads;
    }
  }

  void work(size_t thread) {
    const auto start = Clock::now();
    int64_t done = 0;
    for (size_t turn = 0; turn < shares_.size(); ++turn) {
      Share& share = shares_[(thread + turn) % shares_.size()];
      for (int64_t first = share.next; first < share.end;) {
        // Chunks shrink toward the end: few to take, and small ones to even out the finish.
        const int64_t size = std::clamp((share.end - first) / 2, least_, 8 * least_);
        const int64_t end = std::min(first + size, share.end);
        if (!share.next.compare_exchange_weak(first, end)) continue;
        body_(first, end);
        done += end - first;
        first = end;
      }
    }
    if (done == 0) return;
    busy_ += (Clock::now() - start).count();
    if (unfinished_.fetch_sub(done) == done) unfinished_.notify_one();
  }

  bool is_finished() const { return unfinished_ == 0; }

  /// Linux often wakes a helper on its waker's processor, above all in a virtual machine. The two
  /// would take turns there for milliseconds, while another processor stands idle.
  void leave_owners_processor() const {
    if (owners_processor_ < 0 || sched_getcpu() != owners_processor_) return;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(owners_processor_, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
      sched_setaffinity(0, sizeof allowed, &allowed);
  }

  /// Returns the time that the threads worked, added up.
  Duration wait() const {
    // The others are in their last chunk, which is usually shorter than a sleep and a wake.
    const auto deadline = Clock::now() + std::chrono::microseconds(100);
    while (const int64_t left = unfinished_) {
      if (Clock::now() > deadline) unfinished_.wait(left);
    }
    return Duration(busy_.load());
  }

 private:
  // Padded apart and not aligned, since an aligned allocation is slow enough to show in a launch.
  struct Share {
    std::atomic<int64_t> next;
    int64_t end;
    std::byte padding[cache_line];
  };

  /// A late thread finds no chunk, and so never calls this after its owner has returned.
  const std::function<void(int64_t, int64_t)>& body_;
  int64_t least_;
  std::vector<Share> shares_;
  std::atomic<int64_t> unfinished_;
  std::atomic<Duration::rep> busy_ = 0;
  int owners_processor_ = sched_getcpu();
};

/// Where a helper waits a little for the next job before it goes back to sleep in the pool.
/// Launches in a row then start at once, where a wake would cost as much as a small kernel. It
/// soon yields and soon leaves, so that it takes little from another pool, such as PyTorch's.
class alignas(cache_line) Doorstep {
 public:
  /// Whether a helper was waiting here, and now has the job.
  bool hand_over(const std::shared_ptr<Job>& job) {
    if (!change(State::Waiting, State::Claimed)) return false;
    job_ = job;
    state_ = State::Ready;
    return true;
  }

  /// The next job, or null if none came. None can come from the owner of `last` until that ends.
  std::shared_ptr<Job> wait(const Job& last) {
    using namespace std::chrono_literals;
    if (!change(State::Empty, State::Waiting)) return nullptr;
    const auto start = Clock::now();
    auto deadline = start + 30us;
    while (state_ != State::Ready) {
      const auto now = Clock::now();
      if (now < start + 1ms && !last.is_finished()) deadline = now + 30us;
      if (now > deadline && change(State::Waiting, State::Empty)) return nullptr;
      if (now > start + 3us) std::this_thread::yield();
    }
    std::shared_ptr<Job> job = std::move(job_);
    state_ = State::Empty;
    return job;
  }

 private:
  enum class State : uint8_t { Empty, Waiting, Claimed, Ready };

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  std::atomic<State> state_ = State::Empty;
  std::shared_ptr<Job> job_;
};

class Pool {
 public:
  explicit Pool(int helpers) : doorsteps_(helpers), threads_(helpers, /*allow_spinning=*/false) {}

  /// Has a helper work on the job, starting from this share.
  void start(const std::shared_ptr<Job>& job, int share) {
    Doorstep& doorstep = doorsteps_[share - 1];
    if (doorstep.hand_over(job)) return;
    threads_.Schedule([&doorstep, job, share] {
      for (auto next = job; next; next = doorstep.wait(*next)) {
        next->leave_owners_processor();
        next->work(share);
      }
    });
  }

 private:
  std::vector<Doorstep> doorsteps_;
  Eigen::ThreadPool threads_;
};

std::atomic<Pool*> shared_pool = nullptr;

// A child has none of the threads, so it forgets the pool and makes its own. This cannot wait for
// the first launch: `fork` finishes queued launches, and by then it is too late to add a handler.
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { shared_pool = nullptr; });

/// No pool is ever destroyed, so that a launch from a static destructor still works.
Pool& pool() {
  if (shared_pool == nullptr) {
    auto made = std::make_unique<Pool>(thread_count() - 1);
    Pool* none = nullptr;
    if (shared_pool.compare_exchange_strong(none, made.get())) std::ignore = made.release();
  }
  return *shared_pool;
}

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

Duration parallel_for(int64_t count, const std::function<void(int64_t, int64_t)>& body) {
  const int threads = static_cast<int>(std::min<int64_t>(thread_count(), count));
  if (threads <= 1) {
    const auto start = Clock::now();
    body(0, count);
    return Clock::now() - start;
  }
  const auto job = std::make_shared<Job>(count, threads, body);
  for (int thread = 1; thread < threads; ++thread) pool().start(job, thread);
  job->work(0);
  return job->wait();
}

}  // namespace tw
