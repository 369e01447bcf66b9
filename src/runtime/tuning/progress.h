// Follows a search on standard error. A terminal gets one line that changes. A log or a notebook
// gets a new line every few seconds, and so nothing of a short search.
#pragma once

#include <chrono>
#include <string>

namespace tw::runtime::tuning {

class Progress {
 public:
  explicit Progress(const std::string& kernel);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Leaves the last text standing.
  ~Progress();

  void show(const std::string& text);
  /// Shows the outcome, if anything was shown.
  void finish(const std::string& text);

 private:
  void write(const std::string& text);

  std::string heading_;
  bool is_terminal_;
  /// The length of the longest line so far.
  size_t shown_ = 0;
  std::chrono::steady_clock::time_point last_time_ = std::chrono::steady_clock::now();
};

}  // namespace tw::runtime::tuning
