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

/// The bytes of UB that nothing else takes.
Range find_room(FuncOp function, const chip::Chip& chip) {
  Range room{0, chip::capacity_of(chip::Place::Vec, chip)};
  for (const Given& given : find_given(function)) {
    if (given.place != chip::Place::Vec) continue;
    room.begin = std::max(room.begin, given.bytes ? given.bytes->end : room.end);
  }
  room.begin = round_up(room.begin, chip::block_bytes);
  function.walk([&](mlir::Operation* op) {
    if (uses_hidden_scratch(op, chip.family())) room.end = chip::hidden_scratch_start;
  });
  return room;
}

[[noreturn]] void overflow(pto::AllocTileOp tile, int64_t length, Range left,
                           const chip::Chip& chip) {
  throw CapacityError({.kind = Finding::Kind::Capacity,
                       .location = ir::to_location(tile.getLoc()),
                       .message = cat(name_of(tile), ", of ", count_text(length, "element"), " of ",
                                      count_text(pto::spec_of(tile).element_bytes(), "byte"),
                                      ", does not fit in UB: ", left.size(), " of ", left.end,
                                      " bytes are left on ", chip.name),
                       .fix = "use fewer or shorter buffers, and work in pieces"});
}

}  // namespace

void lay_end_to_end(llvm::ArrayRef<FuncOp> functions, const chip::Chip& chip) {
  const llvm::SmallVector<pto::AllocTileOp> tiles = find_unplaced(functions);
  if (tiles.empty()) return;
  FuncOp function = functions.front();
  // What is left if every run-time length is 0.
  Range room = find_room(function, chip);

  ScalarBuilder to(function.front());
  const auto divide = [&](Value value, int64_t by) {
    return to.compute<arith::DivUIOp>(value, to.index(by));
  };
  Value address = to.index(room.begin);
  for (pto::AllocTileOp tile : tiles) {
    const int64_t size = pto::spec_of(tile).element_bytes();
    Value length = tile.getValidCols();
    if (const std::optional<int64_t> fixed = known(length)) {
      if (*fixed < 0 || *fixed > room.size() / size) overflow(tile, *fixed, room, chip);
      room.begin += round_up(*fixed * size, chip::block_bytes);
      length = to.index(*fixed);
    }
    to.set_location(ir::to_mlir(tile.getContext(), ir::to_location(tile.getLoc())));
    to.ops().setInsertionPoint(tile);
    tile.getAddressMutable().assign(to.resize(address, to.ops().getI64Type()));

    to.ops().setInsertionPointAfter(tile);
    // Unsigned, so that a negative length fails too.
    const Value most = divide(to.sub(to.index(room.end), address), size);
    to.branch(to.compute<arith::CmpIOp>(arith::CmpIPredicate::ugt, length, most), [&] {
      to.create<pto::PrintOp>("a local buffer of %lld elements does not fit in UB\n",
                              to.resize(length, to.ops().getI64Type()));
      to.create<pto::TrapOp>();
    });
    if (!known(length)) to.bounds().assume_range(length, 0, room.size() / size);
    const int64_t per_block = chip::block_bytes / size;
    const Value blocks = divide(to.add(length, to.index(per_block - 1)), per_block);
    const Value bytes = ScalarBuilder::named(to.mul(blocks, to.index(chip::block_bytes)), "bytes");
    address = ScalarBuilder::named(to.add(address, bytes), "address");
  }
  tile::simplify(function);
}

}  // namespace tw::ascend::plan
