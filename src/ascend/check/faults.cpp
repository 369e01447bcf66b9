#include "ascend/check/faults.h"

#include "chip/memories.h"
#include "ir/diagnostics.h"
#include "ir/pto/ops.h"
#include "support/text.h"

namespace tw::ascend::checking {
namespace {

using checking::name_of;
using Kind = Finding::Kind;

struct Verb {
  std::string_view plain;
  std::string_view present;
  std::string_view past;
};

const Verb& verb_for(const Access& access) {
  static constexpr Verb verbs[] = {
      {"read", "reads", "read"},
      {"write", "writes", "written"},
      {"atomically update", "atomically updates", "atomically updated"}};
  return verbs[static_cast<size_t>(access.use())];
}

std::string who(const Step& step) { return cat(name_of(step), " on ", to_string(step.pipe)); }

std::string text_of(Flag flag) {
  return cat("flag (", to_string(flag.from), ", ", to_string(flag.to), ", EVENT_ID", flag.id, ")");
}

std::string line_text(const Step& step, const Step& seen_from) {
  const Location at = location_of(step.op);
  return at.file == location_of(seen_from.op).file ? cat("line ", at.line)
                                                   : cat(at.file, ":", at.line);
}

/// A window goes by its tensor.
std::string name_of(const Access& access) {
  mlir::Value value = access.operand->value;
  while (access.is_global() &&
         llvm::isa_and_present<pto::PartitionViewOp, pto::MakeTensorViewOp, pto::AddPtrOp>(
             value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  return checking::name_of(value);
}

/// "%a (bytes 0 to 8191 of UB)". Only the name if there are no bytes.
std::string bytes_text(const Access& access, std::optional<Span> bytes) {
  if (!bytes) return name_of(access);
  return cat(name_of(access), " (bytes ", bytes->begin, " to ", bytes->end - 1,
             access.is_global() ? "" : cat(" of ", to_string(access.operand->spec.memory)), ")");
}

Fault fault(Kind kind, const Step& step, std::string message, chip::Fix fix) {
  return {.key = {kind, step.op},
          .finding = {kind, location_of(step.op), std::move(message)},
          .fix = std::move(fix)};
}

void add_note(Fault& fault, const Step& step, std::string message) {
  fault.finding.notes.push_back({location_of(step.op), std::move(message)});
}

chip::Fix fix_for_race(const Step& earlier, const Step& later, bool is_disputed,
                       std::optional<int> free_id) {
  chip::Fix fix = chip::Fix::order(earlier.pipe, later.pipe, line_text(earlier, later),
                                   line_text(later, later));
  fix.free_id = free_id;
  fix.goes_round_loop = later.position <= earlier.position;
  fix.is_disputed = is_disputed;
  return fix;
}

std::string doubt_about(const Access& lhs, const Access& rhs) {
  if (lhs.memory != rhs.memory || lhs.memory == any_tensor_memory)
    return "the two pointers may reach the same bytes";
  if (!lhs.is_constant() || !rhs.is_constant()) {
    return cat(lhs.is_global() ? "the two windows" : "the two addresses",
               " depend on run-time values, and were not shown to lie apart");
  }
  if (!Geometry::surely_shared(lhs, rhs)) {
    return "it is not known whether the instructions touch the bytes that their operands share";
  }
  return {};
}

}  // namespace

Location location_of(mlir::Operation* op) { return ir::to_location(op->getLoc()); }

std::string_view name_of(const Step& step) { return step.op->getName().stripDialect(); }

std::string_view to_string(pto::Memory memory) {
  return chip::hardware_name(static_cast<chip::Place>(memory));
}

std::string when_text(llvm::ArrayRef<int64_t> trips) {
  if (trips.empty()) return {};
  return trips.size() == 1 ? cat(", in iteration ", trips[0])
                           : cat(", in iteration (", list_text(trips, ", "), ")");
}

Fault race(const Access& earlier, const Access& later, std::optional<Span> bytes, bool is_disputed,
           std::optional<int> free_id) {
  Fault made =
      fault(Kind::Race, *later.step,
            cat(who(*later.step), " may ", verb_for(later).plain, " ", bytes_text(later, bytes),
                " before ", who(*earlier.step), " has ", verb_for(earlier).past, " it"),
            fix_for_race(*earlier.step, *later.step, is_disputed, free_id));
  add_note(made, *earlier.step,
           cat(name_of(*earlier.step), " ", verb_for(earlier).present, " ", name_of(earlier),
               " here", when_text(earlier.trips)));
  made.key.other = earlier.step->op;
  made.key.is_warning = is_disputed;
  made.lacks_order = true;
  made.doubt = doubt_about(earlier, later);
  return made;
}

Fault missing_flag(const Step& step, Flag flag, Core core) {
  const std::string text = text_of(flag) + " does not exist: ";
  if (flag.id < 0 || flag.id >= chip::flags_per_pair) {
    return fault(Kind::Flag, step, text + "each pair of pipes has 8", "use an id from 0 to 7");
  }
  if (flag.from == flag.to) {
    return fault(Kind::Flag, step, text + "a flag joins two pipes",
                 chip::Fix::barrier_for_flag(flag.from));
  }
  const auto has = core == Core::Cube ? chip::cube_core_has : chip::vector_core_has;
  const std::string cause = flag.from == Pipe::All || flag.to == Pipe::All
                                ? "PIPE_ALL is only for barriers"
                                : cat("a ", core == Core::Cube ? "cube" : "vector", " core has no ",
                                      to_string(has(flag.from) ? flag.to : flag.from));
  return fault(Kind::Flag, step, text + cause,
               "name two pipes of this core; another core takes a cross-core flag");
}

Fault set_twice(const Step& step, Flag flag, const Step& first) {
  Fault made = fault(Kind::Flag, step, text_of(flag) + " is set twice with no wait between",
                     "remove one of the two sets, or wait for the first before the second");
  add_note(made, first, "it is first set here");
  made.ends_path = true;
  return made;
}

Fault set_too_early(const Step& step, Flag flag, const Access& wait) {
  Fault made = fault(Kind::Flag, step,
                     cat(text_of(flag), " may be set twice before its wait, as nothing keeps ",
                         to_string(flag.from), " from running ahead of ", to_string(flag.to)),
                     chip::Fix::separate_flags(flag.from, flag.to, line_text(*wait.step, step)));
  add_note(made, *wait.step, "this wait may not have run yet" + when_text(wait.trips));
  made.lacks_order = true;
  return made;
}

Fault left_set(const Step& step, Flag flag) {
  return fault(
      Kind::Flag, step,
      text_of(flag) + " is still set when the kernel ends, which can break the next kernel",
      "wait for it before the end, or remove this set");
}

Fault deadlock(const Step& wait, Flag flag, const Step* stuck_set, const Step* stalled_at) {
  const std::string cause =
      stuck_set != nullptr ? cat(", whose set at ", line_text(*stuck_set, wait),
                                 " is stuck behind a wait on ", to_string(flag.from))
                           : cat(", which nothing sets", stalled_at != nullptr ? " in time" : "");
  Fault made =
      fault(Kind::Deadlock, wait, cat(to_string(flag.to), " waits for ", text_of(flag), cause),
            chip::Fix::match_flags());
  if (stalled_at != nullptr && stalled_at->kind == Step::Kind::Barrier) {
    add_note(made, *stalled_at, "nothing is issued after this barrier until every pipe is idle");
  }
  made.ends_path = true;
  return made;
}

Fault forbidden_overlap(const Access& written, const Access& other, std::optional<Span> bytes,
                        Sharing sharing) {
  std::string fix = sharing == Sharing::Never || sharing == Sharing::Disputed
                        ? "it cannot work in place: place the two apart"
                        : "place the two apart, or at one address with the same strides";
  if (written.operand->is_scratch) {
    fix = written.operand->value
              ? "give it a scratch tile that shares no bytes with its operands"
              : "give it a scratch tile, or keep all tiles out of the last 8 KiB of UB";
  }
  Fault made = fault(Kind::Overlap, *written.step,
                     cat(name_of(*written.step), " writes ", name_of(written),
                         ", which overlaps its operand ", bytes_text(other, bytes)),
                     fix);
  made.key.is_warning = sharing == Sharing::Disputed;
  made.doubt = doubt_about(written, other);
  return made;
}

Fault overwritten(const Access& read, const Access& by, Span bytes) {
  const std::string start = cat(name_of(*read.step), " reads ", bytes_text(read, bytes));
  Fault made =
      by.operand->value
          ? fault(Kind::Overlap, *read.step,
                  cat(start, ", which ", name_of(by), " has overwritten while it was in use"),
                  "place the two apart")
          : fault(Kind::Overlap, *read.step, cat(start, ", which overlaps ", name_of(by)),
                  cat("keep the tile out of the last 8 KiB of UB, or give ", name_of(*by.step),
                      " a scratch tile of its own"));
  add_note(made, *by.step, cat(name_of(*by.step), " overwrites it here", when_text(by.trips)));
  made.key.other = by.step->op;
  made.blames_planner = by.operand->value != nullptr;
  return made;
}

Fault misaligned(const Access& access) {
  Fault made =
      fault(Kind::Alignment, *access.step,
            cat(name_of(*access.step), " ", verb_for(access).present, " ", name_of(access), " at ",
                access.is_constant() ? cat(access.place[0].constant, ", which") : "an address that",
                " is not a multiple of ", chip::block_bytes),
            cat("start it at a multiple of ", chip::block_bytes, " bytes"));
  made.doubt = doubt_about(access, access);
  if (!access.is_constant()) made.doubt = "the address depends on run-time values";
  return made;
}

Fault outside_view(const Access& window, size_t axis) {
  const auto [offset, size] = std::pair(window.axis(axis, Offset), window.axis(axis, Size));
  const Poly last = offset + size - 1;
  const std::string detail =
      offset.is_constant() && last.is_constant() && window.axis(axis, Extent).is_constant()
          ? cat(": indices ", offset.constant, " to ", last.constant, " of ",
                window.axis(axis, Extent).constant)
          : "";
  Fault made =
      fault(Kind::OutOfBounds, *window.step,
            cat(name_of(*window.step), " ", verb_for(window).present, " outside its view of ",
                name_of(window), " along axis ", axis, detail),
            {chip::Fix::Kind::CutWindow,
             "cut both the window and the tile's valid shape to what is left of the view"});
  made.may_blame_input = true;
  return made;
}

Fault outside_tile(const Step& step) {
  Fault made =
      fault(Kind::OutOfBounds, step, cat(name_of(step), " names lanes that lie outside its tile"),
            "keep offsets, slots and valid extents within the tile's shape");
  made.may_blame_input = true;
  return made;
}

Fault stores_undefined(const Access& store, const Access& first_read) {
  Fault made = fault(
      Kind::Uninitialised, *store.step,
      cat(name_of(*store.step), " leaves nothing but undefined bytes in ",
          bytes_text(store, store.hull)),
      cat("write ", name_of(first_read), " before ", line_text(*first_read.step, *store.step)));
  add_note(made, *first_read.step,
           cat(name_of(*first_read.step), " reads ", name_of(first_read),
               " here, which nothing has written"));
  made.key.other = first_read.step->op;
  return made;
}

}  // namespace tw::ascend::checking
