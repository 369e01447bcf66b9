// Work that runs in order, on a thread of its own or on whoever waits for it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "support/console.h"

namespace tw::runtime {

/// Guards every list of queues. There is one for all, which `fork` takes, so that a child never
/// finds a list locked by a thread that it does not have. Do not wait for a queue while holding it.
std::mutex& queue_lists_mutex();

class Queue {
 public:
  /// Counts the tasks submitted up to and including one.
  using Ticket = uint64_t;
  /// Is given the error of an earlier task that nobody has been told of yet, or null.
  using Task = std::function<void(const std::exception_ptr& earlier_error)>;

  static std::shared_ptr<Queue> create();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  /// Prints an error that nobody was told of.
  ~Queue();

  /// The tasks find it as `Console::current()`.
  Console& console() { return console_; }

  Ticket submit(Task task);
  /// Runs the task on this thread, after those that are queued.
  Ticket run_here(Task task);

  /// If nothing is queued, running or has failed, runs the work here and now. Returns whether it
  /// did, and sets `failed` to the work's ticket if it threw.
  template <class Work>
  bool try_run_here(Work&& work, Ticket& failed) {
    std::unique_lock lock(mutex_);
    if (completed_ != submitted_ || error_) return false;
    const Ticket ticket = ++submitted_;
    if (!run(lock, work)) failed = ticket;
    return true;
  }

  Ticket last_ticket() const;
  bool is_done(Ticket ticket) const;
  /// Whether the task is done and has left no error to report.
  bool is_settled(Ticket ticket) const;
  /// Whether it is closed and has no error to report.
  bool is_retired() const;
  void wait(Ticket ticket);
  /// Leaves the work to the queue's thread. Returns whether it was done in time.
  bool wait_for(Ticket ticket, std::chrono::milliseconds patience);
  /// Waits, then throws the error of that task or an earlier one, once.
  void synchronize(Ticket ticket);
  /// Stops what runs, skips what is queued, and forgets any error.
  void cancel();
  /// Waits for everything, and ends the thread.
  void close();

 private:
  Queue() = default;

  /// Runs the next task, with the lock released. Returns false if it threw.
  template <class Work>
  bool run(std::unique_lock<std::mutex>& lock, Work&& work) {
    is_running_ = true;
    lock.unlock();
    std::exception_ptr error;
    try {
      const Console::Use use(console_);
      work();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    finish_task(error);
    return !error;
  }
  void finish_task(const std::exception_ptr& error);
  bool can_start() const { return !is_running_ && !tasks_.empty(); }
  void run_next(std::unique_lock<std::mutex>& lock);
  void work_until(std::unique_lock<std::mutex>& lock, Ticket ticket);
  void serve();

  friend class ForkGuard;
  void restart_in_child();

  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_progress_;
  std::deque<Task> tasks_;
  Ticket submitted_ = 0;
  Ticket completed_ = 0;
  bool is_running_ = false;
  bool is_napping_ = false;
  bool is_closed_ = false;
  std::exception_ptr error_;
  Ticket error_ticket_ = 0;
  Console console_;
  std::thread worker_;
};

}  // namespace tw::runtime
