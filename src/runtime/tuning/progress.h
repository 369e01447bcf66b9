// One line on standard error that follows a search, if that is a terminal.
#pragma once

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

 private:
  std::string heading_;
  bool is_terminal_;
  size_t shown_ = 0;
};

}  // namespace tw::runtime::tuning
