// The line is written where the cursor is, and the cursor is put back. So it spoils no line that
// someone else has left unfinished, such as a progress bar of the host program.

#include "support/progress.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "support/environment.h"
#include "support/text.h"

namespace tw {
namespace {

constexpr std::chrono::seconds delay(1);
constexpr std::chrono::milliseconds time_between_frames(200);

constexpr std::string_view erase_rest = "\x1b[K";
// A line that wraps could not be erased, so wrapping is off meanwhile. The two spaces are where a
// terminal echoes "^C".
constexpr std::string_view before_text = "\x1b\x37\x1b[K\x1b[?7l  ";
constexpr std::string_view after_text = "\x1b[?7h\x1b\x38";

std::atomic<bool> is_shown = false;
std::atomic<bool> is_dying = false;

void put(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

void erase() {
  if (is_shown.exchange(false)) put(erase_rest);
}

bool has_terminal() {
  return isatty(STDERR_FILENO) != 0 && environment_variable("TERM").value_or("dumb") != "dumb";
}

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

/// Draws on a thread of its own, as the work may be a single call that never returns.
class Screen {
 public:
  void add(const Progress* work) {
    const std::scoped_lock lock(mutex_);
    if (!is_drawing_) std::thread([this] { keep_drawing(); }).detach();
    is_drawing_ = true;
    works_.push_back(work);
  }

  void remove(const Progress* work) {
    const std::scoped_lock lock(mutex_);
    if (!works_.empty() && works_.front() == work) erase();
    std::erase(works_, work);
  }

  void make_room() {
    const std::scoped_lock lock(mutex_);
    erase();
    last_print_ = Clock::now();
  }

 private:
  using Clock = Progress::Clock;

  void keep_drawing() {
    while (true) {
      std::this_thread::sleep_for(time_between_frames);
      const std::scoped_lock lock(mutex_);
      is_drawing_ = !works_.empty();
      if (!is_drawing_) return;
      draw(*works_.front());
    }
  }

  void draw(const Progress& work) const {
    const Clock::time_point now = Clock::now();
    if (now < std::max(work.start_, last_print_) + delay) return;
    // Standard error may have been redirected since the work began.
    if (is_dying || isatty(STDERR_FILENO) == 0 || is_in_background()) return;
    is_shown = true;
    put(cat(before_text, work.text(now), after_text));
  }

  std::mutex mutex_;
  std::vector<const Progress*> works_;
  bool is_drawing_ = false;
  Clock::time_point last_print_;
};

namespace {

Screen* const screen = new Screen;

// A child has neither the thread nor the work, so it starts afresh. The old screen may be locked.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  std::construct_at(screen);
  is_shown = false;
});

}  // namespace

Progress::Progress(std::string_view verb, std::string_view subject, int64_t blocks)
    : is_watched_(has_terminal()), blocks_(blocks) {
  if (!is_watched_) return;
  title_.append(verb).append(" ").append(subject);
  // A name from a file must not steer the terminal.
  std::ranges::replace_if(title_, [](unsigned char c) { return c < ' '; }, '?');
  start_ = Clock::now();
  screen->add(this);
}

Progress::~Progress() {
  if (is_watched_) screen->remove(this);
}

void Progress::make_room() { screen->make_room(); }

void Progress::erase_at_death() {
  is_dying = true;
  erase();
}

std::string Progress::text(Clock::time_point now) const {
  std::string line = title_ + ": ";
  if (blocks_ > 1) line += cat(blocks_done.load(), " of ", blocks_, " blocks, ");
  if (const int64_t count = instructions; count > 0) line += cat(count, " instructions, ");
  return cat(line, std::chrono::floor<std::chrono::seconds>(now - start_).count(), " s");
}

}  // namespace tw
