// The way out of a fault, as data, and its wording for each language that kernels are written in.
// The model and the static verifiers both advise through it.
#pragma once

#include <string>

#include "chip/instructions.h"

namespace tw::chip {

/// What the kernel's author can name.
enum class Language : uint8_t {
  Pto,      ///< Pipes, flags and addresses: a .pto file, PTO C++ or Ascend C.
  Buffers,  ///< A buffer-level kernel, which orders a block's own pipes.
  Tiles,    ///< The compiler orders all that one block does, so faults lie between blocks.
};

struct Fix {
  enum class Kind : uint8_t {
    // These have a `text`, in the terms of PTO.
    Other,
    SeparateCores,
    MatchSignals,
    MatchFlags,
    FewerBlocks,
    CutWindow,
    FillPadding,
    // These are worded from the other fields.
    AddFlag,
    AddBarrier,
    BarrierForFlag,
    SeparateFlags,
  };

  Fix() = default;
  Fix(const char* words) : text(words) {}
  Fix(std::string words) : text(std::move(words)) {}
  Fix(Kind which, std::string words) : kind(which), text(std::move(words)) {}

  /// For a race within a core: a flag between two pipes, or a barrier on one. Places are given as
  /// "line 12".
  static Fix order(Pipe from, Pipe to, std::string after, std::string before);
  /// For a flag from a pipe to itself.
  static Fix barrier_for_flag(Pipe pipe);
  /// For a set that may overtake the wait at `after`.
  static Fix separate_flags(Pipe from, Pipe to, std::string after);
  /// For a wait that no set serves.
  static Fix match_flags();

  Kind kind = Kind::Other;
  std::string text;
  Pipe from = Pipe::S;
  Pipe to = Pipe::S;
  std::string after;
  std::string before;
  /// An id for a new flag that the kernel does not use between those pipes.
  std::optional<int> free_id;
  /// The wait comes before the set in the text of a loop.
  bool goes_round_loop = false;
  /// The sources disagree on whether the barrier is needed.
  bool is_disputed = false;
};

/// Empty if there is no plain way out.
std::string fix_text(const Fix& fix, Language language);

}  // namespace tw::chip
