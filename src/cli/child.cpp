#include "cli/child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace tw::cli {

std::optional<std::string> continue_in_child() {
  // Whoever started us may have left it ignored, and there would be no status to wait for.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return std::nullopt;
  }
  int status = 0;
  while (child < 0 || waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "a child process");
  }
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  // These are not the kernel's doing.
  if (const int signal = WTERMSIG(status); signal == SIGPIPE || signal == SIGINT) raise(signal);
  return strsignal(WTERMSIG(status));
}

}  // namespace tw::cli
