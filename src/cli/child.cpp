#include "cli/child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <system_error>

#include "cli/signals.h"

namespace tw::cli {
namespace {

std::atomic<pid_t> running_child = 0;
std::atomic<int> stop_signal = 0;

/// The child has things to clean up, so it gets the signal and is waited for.
void pass_on(int signal) {
  stop_signal = signal;
  kill(running_child, signal);
}

}  // namespace

std::optional<std::string> continue_in_child() {
  // Whoever started us may have left it ignored, and there would be no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return std::nullopt;
  }
  running_child = child;
  if (child > 0) handle_stop_signals(pass_on);
  int status = 0;
  while (child < 0 || waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "a child process");
  }
  handle_stop_signals(die_of);
  if (stop_signal != 0) die_of(stop_signal);
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  // These are not the kernel's doing.
  if (const int signal = WTERMSIG(status); signal == SIGPIPE || signal == SIGINT) raise(signal);
  return strsignal(WTERMSIG(status));
}

}  // namespace tw::cli
