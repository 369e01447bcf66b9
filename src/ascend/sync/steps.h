// The steps of sync insertion. insert_sync.cpp runs them in order, and each file explains its own.
#pragma once

#include <mlir/IR/BuiltinOps.h>

#include "ascend/sync/program.h"

namespace tw::ascend::sync {

/// calls.cpp: inlines what can be, and puts barriers round the other calls where they need any.
void resolve_calls(mlir::ModuleOp module);

/// slots.cpp: rewrites loops that pick a buffer at run time, so that each use names one buffer.
void name_slots(mlir::func::FuncOp function, const chip::Chip& chip);

/// The first and the last node at which some facts of one pipe matter.
struct Lifetime {
  int first;
  int last;
  Pipe pipe;
  int count = 1;
  int bit = none;
};

/// fact_bits.cpp: gives each lifetime `count` bits from `bit` on, and widens it to where it has
/// them.
FactBits share_bits(const Program& program, llvm::MutableArrayRef<Lifetime> lifetimes);
/// Does that for the classes that others need, and gives each loop its `ageing`.
void number_facts(Program& program);

/// buffer_flags.cpp: gives each buffer that a loop passes between two pipes a flag.
void add_buffer_flags(Program& program);
/// Brings them down to what the ids allow. True if it changed any.
bool ration_buffer_flags(Program& program);

enum class Remedy : uint8_t { Flags, BarriersOnAllPipes };

/// repair.cpp: adds sync for each hazard that is left. True if there was any.
bool repair(Program& program, Remedy remedy);

/// prune.cpp: removes the added sync that the rest implies.
void prune(Program& program);

/// flag_ids.cpp: gives an id to each flag that has none. It may leave a flag to be set twice.
void assign_ids(Program& program);

}  // namespace tw::ascend::sync
