#include "support/interrupts.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace tw {
namespace {

std::atomic<void (*)()> host_check = nullptr;

/// Counts the detached work. A child must not inherit the locks that it holds.
class DetachedWork {
 public:
  void start(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    std::thread([this, work = std::move(work)]() mutable {
      std::exchange(work, nullptr)();
      const std::scoped_lock lock_at_end(mutex_);
      --count_;
      has_ended_.notify_all();
    }).detach();
    ++count_;
  }

  void hold() {
    std::unique_lock lock(mutex_);
    has_ended_.wait(lock, [&] { return count_ == 0; });
    lock.release();
  }
  void release() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
  std::condition_variable has_ended_;
  int count_ = 0;
};

DetachedWork& detached = *new DetachedWork;

[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { detached.hold(); }, [] { detached.release(); }, [] { detached.release(); });

}  // namespace

void set_interrupt_check(void (*check)()) { host_check = check; }

bool is_interruptible() { return host_check != nullptr && gettid() == getpid(); }

void check_for_interrupt() {
  if (is_interruptible()) host_check.load()();
}

void start_detached(std::function<void()> work) { detached.start(std::move(work)); }

}  // namespace tw
