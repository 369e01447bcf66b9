#include "runtime/tuning/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace tw::runtime::tuning {

Progress::Progress(const std::string& kernel)
    : heading_("autotune " + kernel + ": "), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (shown_ != 0) std::fputc('\n', stderr);
}

void Progress::show(const std::string& text) {
  if (!is_terminal_) return;
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  std::string line = heading_ + text;
  shown_ = std::max(shown_, line.size());
  // A line that wraps cannot be written over.
  line.resize(window.ws_col > 1 ? std::min<size_t>(shown_, window.ws_col - 1) : shown_, ' ');
  std::fprintf(stderr, "\r%s", line.c_str());
}

}  // namespace tw::runtime::tuning
