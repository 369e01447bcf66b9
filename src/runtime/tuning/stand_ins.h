// The arguments of a trial, in which copies stand in for whatever a kernel may write.
//
// Saving and restoring the caller's memory would cost the same, but other threads could see it
// change, and a crash or an interrupt would leave it spoilt.
#pragma once

#include <vector>

#include "tilewright/kernel.h"

namespace tw::runtime::tuning {

class StandIns {
 public:
  /// Views that share bytes go on doing so. Each keeps its strides, its place in a page, and its
  /// card if it is on one.
  StandIns(std::span<const detail::Argument> originals, const std::vector<bool>& is_written);

  std::span<const detail::Argument> arguments() const { return arguments_; }
  /// Gives the copies the values of the originals.
  void reset() const;

 private:
  /// Both are rows of bytes.
  struct Copy {
    detail::RawView from;
    detail::RawView to;
  };

  std::vector<detail::Argument> arguments_;
  std::vector<Copy> copies_;
};

}  // namespace tw::runtime::tuning
