#include "runtime/tuning/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace tw::runtime::tuning {

constexpr std::chrono::seconds time_between_log_lines(5);

Progress::Progress(const std::string& kernel)
    : heading_("autotune " + kernel + ": "), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_terminal_ && shown_ != 0) std::fputc('\n', stderr);
}

void Progress::show(const std::string& text) {
  if (is_terminal_ || std::chrono::steady_clock::now() - last_time_ >= time_between_log_lines)
    write(text);
}

void Progress::finish(const std::string& text) {
  if (shown_ != 0) write(text);
}

void Progress::write(const std::string& text) {
  std::string line = heading_ + text;
  shown_ = std::max(shown_, line.size());
  last_time_ = std::chrono::steady_clock::now();
  if (!is_terminal_) {
    std::fprintf(stderr, "%s\n", line.c_str());
    return;
  }
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  // A line that wraps cannot be written over.
  line.resize(window.ws_col > 1 ? std::min<size_t>(shown_, window.ws_col - 1) : shown_, ' ');
  std::fprintf(stderr, "\r%s", line.c_str());
}

}  // namespace tw::runtime::tuning
