// What ties a running launch to its host: where it prints, and whether it is to stop.
#pragma once

#include <atomic>
#include <cstdio>
#include <mutex>
#include <string>
#include <utility>

#include "tilewright/error.h"

namespace tw {

class Console {
 public:
  /// Makes a console this thread's for as long as it lives.
  class Use {
   public:
    explicit Use(Console& console) : outer_(std::exchange(in_use, &console)) {}
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { in_use = outer_; }

   private:
    Console* outer_;
  };

  /// That of the launch which this thread has started. A pool's threads must be handed it.
  static Console& current() {
    static Console standard;
    return in_use != nullptr ? *in_use : standard;
  }

  /// Keeps what is printed for `take_output`, instead of writing it to standard output.
  void collect_output() { collects_ = true; }

  /// Texts from different threads do not mix.
  void print(std::string_view text) {
    if (text.empty()) return;
    if (collects_) {
      const std::scoped_lock lock(mutex_);
      output_ += text;
    } else {
      std::fwrite(text.data(), 1, text.size(), stdout);
      std::fflush(stdout);
    }
  }

  std::string take_output() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(output_, {});
  }

  std::atomic<bool>& must_stop() { return must_stop_; }
  void throw_if_stopped() const {
    if (must_stop_) throw KernelError("the launch was stopped");
  }

 private:
  static inline thread_local Console* in_use = nullptr;

  std::atomic<bool> must_stop_ = false;
  bool collects_ = false;
  std::mutex mutex_;
  std::string output_;
};

}  // namespace tw
