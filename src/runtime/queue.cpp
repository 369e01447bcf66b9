#include "runtime/queue.h"

#include <pthread.h>

#include <cstdio>
#include <utility>
#include <vector>

namespace tw::runtime {

/// Makes `fork` wait for queued work, so that the child inherits finished results and idle queues.
class ForkGuard {
 public:
  static ForkGuard& get() {
    static ForkGuard& guard = *new ForkGuard;
    return guard;
  }

  std::mutex& mutex() { return mutex_; }

  void add(const std::shared_ptr<Queue>& queue) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(queues_, [](const std::weak_ptr<Queue>& each) { return each.expired(); });
    queues_.push_back(queue);
  }

 private:
  ForkGuard() {
    pthread_atfork([] { get().hold(); }, [] { get().release(); },
                   [] {
                     for (const auto& queue : get().held_) queue->restart_in_child();
                     get().release();
                   });
  }

  void hold() {
    mutex_.lock();
    for (const auto& weak : queues_) {
      if (auto queue = weak.lock()) held_.push_back(std::move(queue));
    }
    // One queue may be waiting for another, so none is locked until all have drained.
    for (const auto& queue : held_) queue->wait(queue->last_ticket());
    for (const auto& queue : held_) queue->mutex_.lock();
  }

  void release() {
    for (const auto& queue : held_) queue->mutex_.unlock();
    held_.clear();
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::vector<std::weak_ptr<Queue>> queues_;
  std::vector<std::shared_ptr<Queue>> held_;
};

std::mutex& queue_lists_mutex() { return ForkGuard::get().mutex(); }

std::shared_ptr<Queue> Queue::create() {
  std::shared_ptr<Queue> queue(new Queue);
  ForkGuard::get().add(queue);
  return queue;
}

Queue::~Queue() {
  if (!error_) return;
  try {
    std::rethrow_exception(error_);
  } catch (const std::exception& error) {
    std::fprintf(stderr,
                 "tilewright: a launch failed, and its stream was never synchronised:\n%s\n",
                 error.what());
  }
}

// The parent's threads do not exist here, so what refers to them is abandoned, not destroyed. Work
// that other threads queued during the fork stays theirs.
void Queue::restart_in_child() {
  std::construct_at(&worker_);
  std::construct_at(&has_work_);
  std::construct_at(&has_progress_);
  tasks_.clear();
  completed_ = submitted_;
  is_running_ = false;
  is_napping_ = false;
}

Queue::Ticket Queue::submit(Task task) {
  std::unique_lock lock(mutex_);
  if (!worker_.joinable()) worker_ = std::thread([this] { serve(); });
  tasks_.push_back(std::move(task));
  const Ticket ticket = ++submitted_;
  const bool must_wake = !is_napping_;
  lock.unlock();
  if (must_wake) has_work_.notify_one();
  return ticket;
}

Queue::Ticket Queue::run_here(Task task) {
  std::unique_lock lock(mutex_);
  while (completed_ < submitted_) work_until(lock, submitted_);
  tasks_.push_back(std::move(task));
  const Ticket ticket = ++submitted_;
  run_next(lock);
  return ticket;
}

void Queue::finish_task(const std::exception_ptr& error) {
  is_running_ = false;
  ++completed_;
  if (error && !error_) {
    error_ = error;
    error_ticket_ = completed_;
  }
  has_progress_.notify_all();
  if (!tasks_.empty()) has_work_.notify_one();
}

void Queue::run_next(std::unique_lock<std::mutex>& lock) {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  // The task is dropped inside, so that its buffers are freed with the lock released.
  run(lock, [&task, earlier = error_] { std::exchange(task, nullptr)(earlier); });
}

void Queue::serve() {
  constexpr auto nap = std::chrono::milliseconds(1);
  std::unique_lock lock(mutex_);
  Ticket seen = 0;
  while (!is_closed_) {
    if (can_start()) {
      run_next(lock);
      seen = submitted_;
      continue;
    }
    // Tasks came that this thread did not get, so their callers are waiting for each and running it
    // themselves. Waking us for those would slow them down, so for a while we look in unasked.
    is_napping_ = std::exchange(seen, submitted_) != submitted_;
    if (is_napping_) {
      has_work_.wait_for(lock, nap);
      is_napping_ = false;
    } else {
      has_work_.wait(lock);
    }
  }
}

Queue::Ticket Queue::last_ticket() const {
  const std::scoped_lock lock(mutex_);
  return submitted_;
}

bool Queue::is_done(Ticket ticket) const {
  const std::scoped_lock lock(mutex_);
  return completed_ >= ticket;
}

bool Queue::is_settled(Ticket ticket) const {
  const std::scoped_lock lock(mutex_);
  return completed_ >= ticket && (!error_ || error_ticket_ > ticket);
}

bool Queue::is_retired() const {
  const std::scoped_lock lock(mutex_);
  return is_closed_ && !error_;
}

// Doing the work is quicker than waiting for a thread to wake, do it, and wake this one.
void Queue::work_until(std::unique_lock<std::mutex>& lock, Ticket ticket) {
  while (completed_ < ticket) {
    if (can_start()) {
      run_next(lock);
    } else {
      has_progress_.wait(lock);
    }
  }
}

void Queue::wait(Ticket ticket) {
  std::unique_lock lock(mutex_);
  work_until(lock, ticket);
}

bool Queue::wait_for(Ticket ticket, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  if (completed_ >= ticket) return true;
  if (can_start()) has_work_.notify_one();
  return has_progress_.wait_for(lock, patience, [&] { return completed_ >= ticket; });
}

void Queue::cancel() {
  console_.must_stop() = true;
  wait(last_ticket());
  const std::scoped_lock lock(mutex_);
  console_.must_stop() = false;
  error_ = nullptr;
}

void Queue::synchronize(Ticket ticket) {
  wait(ticket);
  std::unique_lock lock(mutex_);
  // Whatever was queued behind a failure is skipped, however soon the failure is seen.
  while (error_ && error_ticket_ <= ticket) {
    if (completed_ == submitted_) std::rethrow_exception(std::exchange(error_, nullptr));
    const Ticket last = submitted_;
    lock.unlock();
    wait(last);
    lock.lock();
  }
}

void Queue::close() {
  wait(last_ticket());
  {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
  }
  has_work_.notify_one();
  if (worker_.joinable()) worker_.join();
}

}  // namespace tw::runtime
