// How the command ends when it is told to.
#pragma once

#include <array>
#include <csignal>

namespace tw::cli {

/// Ctrl-C, `kill`, and a terminal that closes.
inline constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};

/// Has the handler take each of those, unless whoever started us has it ignored.
void handle_stop_signals(void (*handler)(int));

/// Removes the line of progress, temporary files and running compilers. Then the signal ends the
/// process, so that a shell knows to stop its script. It is meant as a handler.
[[noreturn]] void die_of(int signal);

}  // namespace tw::cli
