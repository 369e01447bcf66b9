// Parts of a test that run in processes of their own.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <functional>

namespace tw {

/// Runs the function in a new process, which exits with 0 if that returns true.
inline pid_t start_child(const std::function<bool()>& function) {
  const pid_t child = fork();
  if (child != 0) return child;
  try {
    _exit(function() ? 0 : 1);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    _exit(2);
  }
}

inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace tw
