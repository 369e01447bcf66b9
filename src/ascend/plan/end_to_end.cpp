#include "ascend/plan/end_to_end.h"

#include "ascend/plan/given.h"
#include "ascend/plan/planner.h"
#include "ascend/plan/scratch.h"
#include "ascend/plan/tiles.h"
#include "ascend/scalar_builder.h"
#include "chip/memories.h"
#include "ir/diagnostics.h"
#include "ir/pto/open_ended.h"
#include "ir/tile/kernel.h"
#include "support/text.h"

namespace tw::ascend::plan {
namespace {

namespace arith = mlir::arith;
using mlir::func::FuncOp;

llvm::SmallVector<pto::AllocTileOp> find_unplaced(llvm::ArrayRef<FuncOp> functions) {
  llvm::SmallVector<pto::AllocTileOp> tiles;
  for (FuncOp function : functions) {
    function.walk([&](pto::AllocTileOp tile) {
      if (!pto::is_open_ended(tile) || tile.getAddress()) return;
      if (functions.size() > 1 || tile->getBlock() != &function.front()) {
        throw CompileError(
            "an open-ended tile is placed only outside loops and branches, in a function that has "
            "no calls; move it, or give it an address",
            ir::to_location(tile.getLoc()));
      }
      tiles.push_back(tile);
    });
  }
  return tiles;
}

constexpr int64_t repeat_bytes = 256;
/// What the libraries keep for themselves at the end of UB.
constexpr int64_t scratch_area_bytes = 8 * chip::kib;

/// The count of a store from an open-ended tile that stages its last block in the scratch area
/// unless that count fills it. Null for any other operation.
Value count_of_staged_store(mlir::Operation* op, chip::Family family) {
  if (!plan::is_any_of(op, {chip::Opcode::TStore}) || !uses_hidden_scratch(op, family)) return {};
  auto part = op->getOperand(0).getDefiningOp<pto::SubviewOp>();
  return part && pto::is_open_ended(part.getSource()) ? part.getValidCols() : Value();
}

/// In either kind of C++, so that what fits on the model fits on a card. Ascend C selects by way of
/// that area, and has a scalar spread there for a division.
bool always_uses_scratch_area(mlir::Operation* op, chip::Family family) {
  using enum chip::Opcode;
  if (count_of_staged_store(op, family)) return false;
  return uses_hidden_scratch(op, family) || is_any_of(op, {TDivS, TRecip}) ||
         (family != chip::Family::A5 && is_any_of(op, {TSel, TSelS}));
}

/// Before the 950 a comparison reads whole repeats, from any block of its sources on.
void give_slack(FuncOp function, chip::Family family) {
  if (family == chip::Family::A5) return;
  const auto slack = mlir::Builder(function).getI64IntegerAttr(repeat_bytes - chip::block_bytes);
  function.walk([&](mlir::Operation* op) {
    if (!is_any_of(op, {chip::Opcode::TCmp, chip::Opcode::TCmpS})) return;
    for (const Value source : op->getOperands().take_front(2)) {
      if (!is_tile(source)) continue;
      const Value buffer = pto::underlying_buffer(source);
      if (pto::is_open_ended(buffer) && lacks_address(buffer.getDefiningOp())) {
        buffer.getDefiningOp()->setAttr(pto::slack_attribute, slack);
      }
    }
  });
}

/// The bytes of UB that nothing else takes.
Range find_room(FuncOp function, const chip::Chip& chip) {
  const int64_t capacity = chip::capacity_of(chip::Place::Vec, chip);
  Range room{0, capacity};
  for (const Given& given : find_given(function)) {
    if (given.place != chip::Place::Vec) continue;
    room.begin = std::max(room.begin, given.bytes ? given.bytes->end : capacity);
  }
  function.walk([&](mlir::Operation* op) {
    if (always_uses_scratch_area(op, chip.family())) room.end = capacity - scratch_area_bytes;
  });
  room.begin = std::min(round_up(room.begin, chip::block_bytes), room.end);
  return room;
}

/// Throws if the constant lengths alone are too much.
void check_constants(llvm::ArrayRef<pto::AllocTileOp> tiles, Range room, const chip::Chip& chip) {
  Finding finding{.kind = Finding::Kind::Capacity,
                  .fix = "use fewer or shorter buffers, and work in pieces"};
  if (room.begin > 0) {
    finding.notes.push_back({{}, cat("the other tiles take ", room.begin, " bytes")});
  }
  for (pto::AllocTileOp tile : tiles) {
    const int64_t length =
        std::clamp<int64_t>(known(tile.getValidCols()).value_or(0), 0, int64_t{1} << 56);
    if (length == 0) continue;
    const int64_t bytes = round_up(length * pto::spec_of(tile).element_bytes(), chip::block_bytes) +
                          pto::slack_of(tile);
    finding.location = ir::to_location(tile.getLoc());
    finding.notes.push_back({finding.location, cat(name_of(tile), " takes ", bytes, " bytes")});
    room.begin += bytes;
    if (room.begin <= room.end) continue;
    const bool has_all = room.end == chip::capacity_of(chip::Place::Vec, chip);
    finding.message = cat("the buffers do not fit in UB: at least ", room.begin, " bytes needed, ",
                          room.end, " available on ", chip.name,
                          has_all ? "" : " below the scratch area that an operation uses");
    throw CapacityError(std::move(finding));
  }
}

/// Takes a function's operations in order, and keeps the address at which the last tile ends.
class Layer {
 public:
  Layer(FuncOp function, Range room, const chip::Chip& chip)
      : to_(function.front()), room_(room), chip_(chip), top_(to_.index(room.begin)) {}

  void place(pto::AllocTileOp tile) {
    const int64_t size = pto::spec_of(tile).element_bytes();
    const Value length = tile.getValidCols();
    move_before(tile);
    tile.getAddressMutable().assign(to_.resize(top_, to_.ops().getI64Type()));
    tile->setAttr(pto::limit_attribute, to_.ops().getI64IntegerAttr(room_.end));

    to_.ops().setInsertionPointAfter(tile);
    // Unsigned, so that a negative length fails too.
    const Value slack = to_.index(pto::slack_of(tile));
    const Value left = to_.sub(to_.sub(to_.index(room_.end), slack), top_);
    Value is_too_long =
        to_.compute<arith::CmpIOp>(arith::CmpIPredicate::ugt, length, divide(left, size));
    if (known(slack) != 0) is_too_long = to_.either(to_.less(left, to_.index(0)), is_too_long);
    fail_if(is_too_long, "a local buffer of %lld elements does not fit in UB", length);
    if (!known(length)) to_.bounds().assume_range(length, 0, room_.size() / size);
    const int64_t per_block = chip::block_bytes / size;
    const Value blocks = divide(to_.add(length, to_.index(per_block - 1)), per_block);
    const Value bytes = to_.add(to_.mul(blocks, to_.index(chip::block_bytes)), slack);
    top_ = ScalarBuilder::named(to_.add(top_, ScalarBuilder::named(bytes, "bytes")), "top");
  }

  /// The scratch area is left to the tiles, unless such a store turns out to need it.
  void guard(mlir::Operation* op) {
    const Value count = count_of_staged_store(op, chip_.family());
    const int64_t start = chip::hidden_scratch_start(chip_.family());
    if (!count || room_.end <= start) return;
    move_before(op);
    const int64_t per_block = chip::block_bytes / pto::spec_of(op->getOperand(0)).element_bytes();
    const Value rest = to_.compute<arith::AndIOp>(count, to_.index(per_block - 1));
    fail_if(to_.both(to_.less(to_.index(start), top_), to_.less(to_.index(0), rest)),
            cat("a store of %lld elements ends inside a block, so it needs the last 8 KiB of UB, "
                "where a buffer lies; store a multiple of ",
                per_block, ", or use shorter buffers"),
            count);
  }

 private:
  void move_before(mlir::Operation* op) {
    to_.set_location(ir::to_mlir(op->getContext(), ir::to_location(op->getLoc())));
    to_.ops().setInsertionPoint(op);
  }

  Value divide(Value value, int64_t by) {
    return to_.compute<arith::DivUIOp>(value, to_.index(by));
  }

  void fail_if(Value fails, const std::string& format, Value number) {
    to_.branch(fails, [&] {
      to_.create<pto::PrintOp>(format + "\n", to_.resize(number, to_.ops().getI64Type()));
      to_.create<pto::TrapOp>()->setAttr(pto::capacity_attribute, to_.ops().getUnitAttr());
    });
  }

  ScalarBuilder to_;
  Range room_;
  const chip::Chip& chip_;
  Value top_;
};

}  // namespace

void lay_end_to_end(llvm::ArrayRef<FuncOp> functions, const chip::Chip& chip) {
  const llvm::SmallVector<pto::AllocTileOp> tiles = find_unplaced(functions);
  if (tiles.empty()) return;
  FuncOp function = functions.front();
  const Range room = find_room(function, chip);
  give_slack(function, chip.family());
  check_constants(tiles, room, chip);

  llvm::SmallVector<mlir::Operation*> steps;
  function.walk([&](mlir::Operation* op) {
    if (plan::is_any_of(op, {chip::Opcode::TStore}) || llvm::is_contained(tiles, op))
      steps.push_back(op);
  });
  Layer layer(function, room, chip);
  for (mlir::Operation* op : steps) {
    if (auto tile = llvm::dyn_cast<pto::AllocTileOp>(op)) {
      layer.place(tile);
    } else {
      layer.guard(op);
    }
  }
  tile::simplify(function);
}

}  // namespace tw::ascend::plan
