// Faults in words, and the log that keeps each once.
#pragma once

#include "ascend/check/ledger.h"
#include "chip/fix.h"

namespace tw::ascend::checking {

struct FaultKey {
  Finding::Kind kind;
  mlir::Operation* op;
  /// The other statement that takes part, if there is one.
  mlir::Operation* other = nullptr;
  bool is_warning = false;

  auto operator<=>(const FaultKey&) const = default;
};

struct Fault {
  FaultKey key;
  /// Its message is a statement, which may follow "cannot decide whether".
  Finding finding;
  /// For a suspect: what keeps it from being decided, if that is not the path.
  std::string doubt;
  /// More order between two pipes would mend it.
  bool lacks_order = false;
  /// The walk did not go on from there.
  bool ends_path = false;
  /// It is a fault of the kernel only if it needs no particular input.
  bool may_blame_input = false;
  /// The planner chose the address that is wrong.
  bool blames_planner = false;
  /// If there is one, the finding's is worded from it, in the terms of the kernel's language.
  std::optional<chip::Fix> fix;
};

Location location_of(mlir::Operation* op);
/// "tadds".
std::string_view name_of(const Step& step);
/// "UB".
std::string_view to_string(pto::Memory memory);
/// ", in iteration (0, 2)", or nothing outside loops.
std::string when_text(llvm::ArrayRef<int64_t> trips);

/// `free_id` is one that the kernel does not use between their pipes.
Fault race(const Access& earlier, const Access& later, std::optional<Span> bytes, bool is_disputed,
           std::optional<int> free_id);
Fault missing_flag(const Step& step, Flag flag, Core core);
Fault set_twice(const Step& step, Flag flag, const Step& first);
Fault set_too_early(const Step& step, Flag flag, const Access& wait);
Fault left_set(const Step& step, Flag flag);
/// `stuck_set` is one for that flag which waits in a queue itself; it may be null.
Fault deadlock(const Step& wait, Flag flag, const Step* stuck_set, const Step* stalled_at);
Fault forbidden_overlap(const Access& written, const Access& other, std::optional<Span> bytes,
                        Sharing sharing);
Fault overwritten(const Access& read, const Access& by, Span bytes);
Fault misaligned(const Access& access);
Fault outside_view(const Access& window, size_t axis);
Fault outside_tile(const Step& step);
Fault stores_undefined(const Access& store, const Access& first_read);

}  // namespace tw::ascend::checking
