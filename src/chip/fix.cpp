#include "chip/fix.h"

#include "support/text.h"

namespace tw::chip {
namespace {

using enum Fix::Kind;

Fix between(Fix::Kind kind, Pipe from, Pipe to, std::string after = {}) {
  Fix fix(kind, "");
  fix.from = from;
  fix.to = to;
  fix.after = std::move(after);
  return fix;
}

std::string_view buffer_pipe_name(Pipe pipe) {
  switch (pipe) {
    case Pipe::V: return "Pipe::V";
    case Pipe::Mte2: return "Pipe::Mte2";
    case Pipe::Mte3: return "Pipe::Mte3";
    default: return to_string(pipe);
  }
}

std::string in_terms_of_pipes(const Fix& fix, bool has_buffers) {
  const std::string_view from = has_buffers ? buffer_pipe_name(fix.from) : to_string(fix.from);
  const std::string_view to = has_buffers ? buffer_pipe_name(fix.to) : to_string(fix.to);
  const std::string_view barrier = has_buffers ? "pipe_barrier" : "barrier";
  const std::string_view otherwise = has_buffers ? "; or call tw::auto_sync()" : "";
  switch (fix.kind) {
    case AddFlag:
      return cat(
          "add set_flag(", from, ", ", to, ", ",
          fix.free_id ? cat(has_buffers ? "" : "EVENT_ID", *fix.free_id) : "any id not pending",
          ") after ", fix.after, ", and its wait_flag before ", fix.before,
          fix.goes_round_loop ? "; set it once before the loop too, and wait for it once after"
                              : "",
          otherwise);
    case AddBarrier:
      return cat(
          "add a ", barrier, " on ", to, " before ", fix.before,
          fix.is_disputed ? "; Ascend C's manual asks for it, though ptoas leaves it out" : "",
          otherwise);
    case BarrierForFlag: return cat("use a ", barrier, " on ", from);
    case SeparateFlags:
      return cat("give each buffer a flag id of its own, or have ", from, " wait for a flag that ",
                 to, " sets after ", fix.after);
    default: return fix.text;
  }
}

std::string for_buffers(const Fix& fix) {
  switch (fix.kind) {
    case SeparateCores:
      return "give each block its own elements, or put tw::barrier() between the two";
    case MatchSignals: return "have every block pass as many calls of tw::barrier()";
    case CutWindow:
      return "a buffer's transfer has no edge handling; keep its offsets and its count inside the "
             "tensor";
    case FillPadding:
      return "use only the elements that were loaded, or write the others after the load";
    default: return in_terms_of_pipes(fix, /*has_buffers=*/true);
  }
}

std::string for_tiles(const Fix& fix) {
  switch (fix.kind) {
    case SeparateCores:
    case AddFlag:
    case AddBarrier:
      return "give each block its own elements, or put a barrier (in Python, sync_all) between the "
             "two; values that are meant to add up must all be stored with atomic_add";
    case MatchSignals:
    case MatchFlags: return "have every block pass as many barriers (in Python, sync_all)";
    default: return in_terms_of_pipes(fix, /*has_buffers=*/false);
  }
}

}  // namespace

Fix Fix::order(Pipe from, Pipe to, std::string after, std::string before) {
  Fix fix = between(from == to ? AddBarrier : AddFlag, from, to, std::move(after));
  fix.before = std::move(before);
  return fix;
}

Fix Fix::barrier_for_flag(Pipe pipe) { return between(BarrierForFlag, pipe, pipe); }

Fix Fix::separate_flags(Pipe from, Pipe to, std::string after) {
  return between(SeparateFlags, from, to, std::move(after));
}

Fix Fix::match_flags() {
  return {MatchFlags,
          "give each wait one set on every path; a flag that a loop waits for before it sets it "
          "must be set once before the loop"};
}

std::string fix_text(const Fix& fix, Language language) {
  if (language == Language::Pto) return in_terms_of_pipes(fix, /*has_buffers=*/false);
  return language == Language::Buffers ? for_buffers(fix) : for_tiles(fix);
}

}  // namespace tw::chip
