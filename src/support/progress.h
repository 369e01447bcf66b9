// A line on the terminal that says what long work is doing, and goes away when that ends.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "tilewright/error.h"

namespace tw {

/// Work that is under way. It is shown once it has taken a second, and only if standard error is a
/// terminal. Of several, the oldest is shown.
class TILEWRIGHT_API Progress {
 public:
  /// The line starts with the verb and the subject: "compiling softmax".
  Progress(std::string_view verb, std::string_view subject, int64_t blocks = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// These may be set from any thread.
  std::atomic<int64_t> blocks_done = 0;
  std::atomic<int64_t> instructions = 0;

  /// Takes the line away for a second, so that other text can be printed.
  static void make_room();
  /// Takes it away for good. Safe in a signal handler.
  static void erase_at_death();

 private:
  friend class Screen;
  using Clock = std::chrono::steady_clock;

  std::string text(Clock::time_point now) const;

  bool is_watched_;
  int64_t blocks_;
  std::string title_;
  Clock::time_point start_;
};

}  // namespace tw
