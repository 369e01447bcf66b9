#include "cli/signals.h"

#include <unistd.h>

#include <atomic>

#include "support/leftovers.h"
#include "support/progress.h"

namespace tw::cli {

void handle_stop_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  sigfillset(&action.sa_mask);
  for (const int signal : stop_signals) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void die_of(int signal) {
  // A second signal may come to another thread, and must not cut the first one's work short.
  static std::atomic<bool> is_dying = false;
  while (is_dying.exchange(true)) pause();
  Progress::erase_at_death();
  Leftover::remove_all();

  std::signal(signal, SIG_DFL);
  sigset_t only_this;
  sigemptyset(&only_this);
  sigaddset(&only_this, signal);
  pthread_sigmask(SIG_UNBLOCK, &only_this, nullptr);
  raise(signal);
  // The first process of a container cannot be killed like that.
  _exit(128 + signal);
}

}  // namespace tw::cli
