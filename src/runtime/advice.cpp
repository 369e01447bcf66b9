#include "runtime/advice.h"

#include "runtime/model_launch.h"

namespace tw::runtime {
namespace {

using Kind = Finding::Kind;

void advise_on_blocks(Finding& finding) {
  if (finding.kind == Kind::Race) {
    finding.fix =
        "give each block its own elements, or put a barrier (in Python, sync_all) between the "
        "two; values that are meant to add up must all be stored with atomic_add";
  } else if (finding.kind == Kind::Flag ||
             (finding.kind == Kind::Deadlock && !has_too_many_blocks(finding))) {
    finding.fix = "have every block pass as many barriers (in Python, sync_all)";
  }
}

struct Rewording {
  std::string_view from;
  std::string_view to;
};

/// The first whose `from` is part of a fix stands for all of it.
constexpr Rewording whole_fixes[] = {
    {"give each core", "give each block its own elements, or put tw::barrier() between the two"},
    {"signal", "have every block pass as many calls of tw::barrier()"},
    {"cut both the window",
     "a buffer's transfer has no edge handling; keep its offsets and its count inside the tensor"},
    {"tfillpad", "use only the elements that were loaded, or write the others after the load"},
};

constexpr Rewording spellings[] = {{"PIPE_MTE2", "Pipe::Mte2"},
                                   {"PIPE_MTE3", "Pipe::Mte3"},
                                   {"PIPE_V", "Pipe::V"},
                                   {"EVENT_ID", ""},
                                   {"a barrier on", "a pipe_barrier on"}};

void advise_on_buffer(Finding& finding) {
  std::string& fix = finding.fix;
  for (const auto [part, whole] : whole_fixes) {
    if (fix.find(part) == std::string::npos) continue;
    fix = whole;
    return;
  }
  for (const auto [from, to] : spellings) {
    for (size_t at = fix.find(from); at != std::string::npos; at = fix.find(from, at + to.size())) {
      fix.replace(at, from.size(), to);
    }
  }
  if (finding.kind == Kind::Race) fix += "; or call tw::auto_sync()";
}

}  // namespace

void advise_on_tiles(std::span<Finding> findings) {
  for (Finding& finding : findings) advise_on_blocks(finding);
}

void advise_on_buffers(std::span<Finding> findings) {
  for (Finding& finding : findings) advise_on_buffer(finding);
}

}  // namespace tw::runtime
