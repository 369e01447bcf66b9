// The search behind `autotune`, in both languages. Not for use by programs.
#pragma once

#include "tilewright/kernel.h"

namespace tw {
class Stream;
}

namespace tw::detail {

/// One configuration, recorded.
struct Candidate {
  /// "tile=64, depth=2".
  std::string label;
  int64_t blocks = 0;
  std::variant<AnyKernel, CompileError> kernel;
};

struct Search {
  std::vector<Candidate> candidates;
  std::span<const Argument> arguments;
  /// What tells launches apart beside the candidates and the arguments' types and layouts.
  std::string variant;
  int runs = 0;
  int warmups = 0;
  /// Empty means the one in the cache.
  std::string file;
  /// Precedes each run of a candidate. May be null.
  std::function<void(size_t candidate)> before_run;
  /// As for `detail::synchronize`, and called between candidates too. May be null.
  std::function<void()> pause;
};

struct Score {
  size_t candidate;
  /// Estimated cycles or seconds. Infinite if it was skipped, for this reason.
  double cost;
  std::string reason;
};

/// The best first: from the file, or else found on the stream's device and added to the file. It
/// writes no argument. Throws if no candidate fits, or if one has a fault.
TILEWRIGHT_API std::vector<Score> tune(const Stream& stream, const Search& search, Where where);

}  // namespace tw::detail
