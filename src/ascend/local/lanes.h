// What the lowerings of buffer-level operations share.
#pragma once

#include "ascend/lowering.h"
#include "ir/local/ops.h"

namespace tw::ascend {

inline constexpr int64_t blocks_per_repeat = 8;

/// An open-ended tile, from a lane on.
struct Lanes {
  Value tile;
  Value offset;

  mlir::Type element() const { return pto::spec_of(tile).element; }
};

/// Of a value of the local dialect.
Lanes lanes_of(Lowering& to, Value buffer);
Lanes advanced(Lowering& to, Lanes lanes, Value count);

/// A shape that holds any `count` lanes of this type that fit in UB, in multiples of `granule`.
int64_t bound_on(Lowering& to, Value count, mlir::Type element, int64_t granule);
/// The first `count` lanes, as an instruction's operand with a shape of 1 by `bound`.
Value first(Lowering& to, Lanes lanes, Value count, int64_t bound);
Value first(Lowering& to, Lanes lanes, Value count);
/// Gives a view the name of its buffer, which findings then show.
Value named_like(Value part, Lanes lanes);

/// Of at least one lane.
void copy_lanes(Lowering& to, Lanes target, Lanes source, Value count);

/// Runs the body unless the count is 0 or less, as instructions take no empty tiles.
void if_any(Lowering& to, Value count, Lowering::Body body);

/// Throws "<operation>: <reason>" at the operation's line.
[[noreturn]] void refuse_local(mlir::Operation* op, const std::string& reason);
/// Refuses the operation unless the chip has the instruction for lanes of this type.
void require_instruction(const Lowering& to, mlir::Operation* op, Opcode opcode, ElementType type);

void lower(Lowering& to, local::ReduceOp op);

}  // namespace tw::ascend
