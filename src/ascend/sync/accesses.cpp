#include "ascend/sync/accesses.h"

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/sync/narrow_signal.h"
#include "chip/memories.h"
#include "chip/rules.h"
#include "ir/pto/open_ended.h"

namespace tw::ascend::sync {
namespace {

using chip::Form;
using chip::Place;
using chip::Role;
using mlir::Value;

/// Where the library spreads a column if it is given no scratch tile.
Extent hidden_scratch(chip::Family family) {
  return {pto::Memory::Vec, 0, chip::hidden_scratch_start(family), 8 * chip::kib};
}

bool is_tile(Value value) { return llvm::isa<pto::TileBufType>(value.getType()); }

bool is_atomic(mlir::Operation* op) {
  const auto store = op->getAttrOfType<pto::AtomicAttr>("atomicType");
  const auto scatter = op->getAttrOfType<pto::ScatterAtomicAttr>("scatterAtomicOp");
  return (store && store.getValue() == pto::Atomic::Add) ||
         (scatter && scatter.getValue() == pto::ScatterAtomic::Add);
}

bool uses_hidden_scratch(mlir::Operation* op, const chip::Instruction& row) {
  return row.form == Form::WithRowValues && op->getNumOperands() == 3 &&
         llvm::any_of(op->getOperands(), [](Value tile) {
           const pto::TileSpec spec = pto::spec_of(tile);
           return !spec.is_row_major() || spec.valid.cols <= 1;
         });
}

int64_t queue_id(mlir::Operation* op) {
  const auto id = op->getAttrOfType<mlir::IntegerAttr>("id");
  return id ? id.getInt() : 0;
}

}  // namespace

std::vector<Extent> tiles_handed_over(mlir::func::FuncOp function) {
  llvm::SmallVector<Value> tiles;
  function.walk([&](mlir::Operation* op) {
    if (op->getNumOperands() < 2 || !is_tile(op->getOperand(0))) return;
    const Value to = op->getOperands().back();
    if (!is_tile(to) || pto::instruction_of(op) == nullptr) return;
    const auto is_vec = [](Value tile) { return pto::spec_of(tile).memory == pto::Memory::Vec; };
    if (is_vec(op->getOperand(0)) != is_vec(to)) tiles.push_back(to);
  });
  if (tiles.empty()) return {};
  const Scalars scalars(function);
  TileBytes bytes(function, scalars);
  std::vector<Extent> extents;
  for (const Value tile : tiles) llvm::append_range(extents, bytes.of(tile));
  llvm::sort(extents);
  extents.erase(llvm::unique(extents), extents.end());
  return extents;
}

Accesses::Accesses(mlir::func::FuncOp function, const Scalars& scalars,
                   const Surroundings& surroundings)
    : scalars_(scalars),
      surroundings_(surroundings),
      tiles_(function, scalars),
      windows_(scalars, surroundings.may_alias) {
  if (surroundings.has_peers) written_tensors_.emplace_back();
  function.walk([&](mlir::Operation* op) {
    if (llvm::isa<pto::AicInitializePipeOp, pto::AivInitializePipeOp, pto::TPopFromAicOp,
                  pto::TPopFromAivOp, pto::SetQuantVectorOp>(op)) {
      queue_ops_.push_back(op);
    }
    if (surroundings.has_peers || op->getNumOperands() == 0) return;
    const Value last = op->getOperands().back();
    if (is_tile(last) || !pto::element_of(last.getType()) || pto::instruction_of(op) == nullptr) {
      return;
    }
    for (const Window& tensor : windows_.around(last)) {
      if (!llvm::is_contained(written_tensors_, tensor)) written_tensors_.push_back(tensor);
    }
  });
}

llvm::SmallVector<Access, 3> Accesses::of(mlir::Operation* op) {
  if (const chip::Instruction* row = pto::instruction_of(op)) return of_instruction(op, *row);
  using namespace pto;
  return llvm::TypeSwitch<mlir::Operation*, List>(op)
      .Case<SyncSetOp, SetCrossBlockOp, SetIntraBlockOp>([&](auto signal) {
        if (op->hasAttr(narrow_signal_attribute)) return List();
        return of_signal(signal.getPipe().getValue(), Use::Release);
      })
      .Case([&](WaitIntraBlockOp wait) {
        // Any other wait stalls the scalar unit, and so comes before all that is issued later.
        const Pipe pipe = wait.getPipe().getValue();
        const bool stalls_all = surroundings_.family != chip::Family::A5 || pipe == Pipe::S;
        return stalls_all ? List() : of_signal(pipe, Use::Acquire);
      })
      .Case<TAllocToAivOp, TAllocToAicOp, TPushToAivOp, TPushToAicOp, TPopFromAicOp, TPopFromAivOp,
            TFreeFromAicOp, TFreeFromAivOp>([&](mlir::Operation*) { return of_queue(op); })
      .Default(List());
}

Accesses::List Accesses::of_instruction(mlir::Operation* op, const chip::Instruction& row) {
  const llvm::SmallVector<Place> places = pto::places_of(op->getOperandTypes());
  const Pipe pipe = row.pipe_for(surroundings_.family, places).value_or(row.pipe);
  const bool is_long = pipe == Pipe::M && is_long_product(op, row);
  const bool is_element = row.form == Form::GetElement || row.form == Form::SetElement;
  const Value first = op->getOperand(0);
  const Value last = op->getOperands().back();
  const Value offset = row.form == Form::GetElement ? last : first;
  const bool moves_rectangle =
      pipe == Pipe::V && (row.form == Form::Extract || row.form == Form::Insert);

  List list;
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    const Value value = operand.get();
    const Place place = places[operand.getOperandNumber()];
    if (place == Place::Register) continue;
    const Role role = pto::role_of(operand);
    // The 950 reduces rows in registers.
    if (role == Role::Scratch && row.form == Form::RowReduce &&
        surroundings_.family == chip::Family::A5)
      continue;
    const Use use = role == Role::Read ? Use::Read : Use::Write;
    if (place == Place::Global) {
      const bool is_indexed = row.form == Form::GatherGlobal || row.form == Form::ScatterGlobal;
      for (const Window& window : is_element   ? windows_.of_element(value, offset)
                                  : is_indexed ? windows_.around(value)
                                               : windows_.of(value)) {
        list.push_back({pipe, is_atomic(op) ? Use::Atomic : use, window});
      }
      continue;
    }
    TileBytes::Extents extents;
    if (is_element) {
      extents = tiles_.of_lane(value, offset);
    } else if (moves_rectangle && (use == Use::Read) == (row.form == Form::Extract)) {
      const pto::Extents shape = pto::spec_of(row.form == Form::Extract ? last : first).shape;
      extents = tiles_.of_part(value, op->getOperand(1), op->getOperand(2), shape);
    } else {
      extents = tiles_.of(value);
    }
    const bool is_long_result =
        is_long && (value == last || (extents.size() == 1 && tiles_.of(last) == extents &&
                                      extents[0].bytes() == pto::spec_of(last).bytes()));
    for (const Extent& extent : extents) list.push_back({pipe, use, extent, is_long_result});
  }
  if (surroundings_.family != chip::Family::A5 && uses_hidden_scratch(op, row)) {
    list.push_back({pipe, Use::Write, hidden_scratch(surroundings_.family), false, true});
  }
  const bool is_manual = llvm::any_of(op->getOperands(), pto::has_manual_sync);
  for (Access& access : list) access.is_manual = is_manual;
  return list;
}

/// A signal does not say which bytes it is about, so it covers all that another core can reach.
Accesses::List Accesses::of_signal(Pipe pipe, Use use) const {
  List list;
  if (pipe == Pipe::All) pipe = Pipe::S;
  for (const Window& tensor : written_tensors_) list.push_back({pipe, use, tensor});
  for (const Extent& tile : surroundings_.handed_over) list.push_back({pipe, use, tile});
  return list;
}

Accesses::List Accesses::of_queue(mlir::Operation* op) {
  using namespace pto;
  const bool is_cube = llvm::isa<TAllocToAivOp, TPushToAivOp, TPopFromAivOp, TFreeFromAivOp>(op);
  const bool is_a5 = surroundings_.family == chip::Family::A5;
  auto same_queue = llvm::make_filter_range(
      queue_ops_, [&](mlir::Operation* other) { return queue_id(other) == queue_id(op); });
  const auto has_global_ring = [](mlir::Operation* other) {
    return llvm::TypeSwitch<mlir::Operation*, bool>(other)
        .Case<AicInitializePipeOp, AivInitializePipeOp>(
            [](auto open) { return open.getGmSlotTensor() != nullptr; })
        .Default(false);
  };
  // On the 950 the other core writes the slots in this one's buffer itself.
  const auto is_local = [&] { return is_a5 && llvm::none_of(same_queue, has_global_ring); };
  const Pipe producer = is_cube ? Pipe::Fix : Pipe::Mte3;
  const Pipe consumer = is_cube ? Pipe::Mte1 : Pipe::V;

  if (op->getNumResults() == 1) {
    const Value entry = op->getResult(0);
    if (is_tile(entry)) {
      return is_local() ? of_entry(entry, consumer, Use::Acquire)
                        : of_entry(entry, Pipe::Mte2, Use::Write);
    }
    const bool claims = llvm::isa<TAllocToAivOp, TAllocToAicOp>(op);
    return is_a5 ? of_entry(entry, claims ? producer : Pipe::Mte2, Use::Acquire) : List();
  }
  const bool pushes = llvm::isa<TPushToAivOp, TPushToAicOp>(op);
  if (op->getNumOperands() > 0 && !is_tile(op->getOperand(0))) {
    return of_entry(op->getOperand(0), pushes ? producer : Pipe::Mte2, Use::Release);
  }
  List list;
  if (pushes) {
    list = of_entry(op->getOperand(0), producer, Use::Read);
    for (mlir::Operation* other : same_queue) {
      if (is_cube && llvm::isa<SetQuantVectorOp>(other)) {
        list.append(of_entry(other->getOperand(0), producer, Use::Read));
      }
    }
  } else if (is_local()) {
    // Every tile that is popped from one queue has the same bounds.
    const auto pop = llvm::find_if(same_queue, [&](mlir::Operation* other) {
      return is_cube ? llvm::isa<TPopFromAivOp>(other) : llvm::isa<TPopFromAicOp>(other);
    });
    if (pop != same_queue.end()) list = of_entry((*pop)->getResult(0), consumer, Use::Release);
  }
  return list;
}

Accesses::List Accesses::of_entry(Value entry, Pipe pipe, Use use) {
  List list;
  if (is_tile(entry)) {
    for (const Extent& extent : tiles_.of(entry)) list.push_back({pipe, use, extent});
  } else {
    for (const Window& window : windows_.around(entry)) list.push_back({pipe, use, window});
  }
  return list;
}

bool Accesses::is_long_product(mlir::Operation* op, const chip::Instruction& row) const {
  using enum chip::Opcode;
  if (row.opcode == TGemv || row.opcode == TGemvAcc || row.opcode == TGemvBias) return false;
  constexpr int64_t side = 16;
  const unsigned lhs = row.form == Form::MatmulAcc ? 1 : 0;
  const int64_t rows = least_valid(op->getOperand(lhs)).rows;
  const int64_t fractals = llvm::divideCeilSigned(rows, side) *
                           llvm::divideCeilSigned(least_valid(op->getOperand(lhs + 1)).cols, side);
  return rows > 1 && fractals * side * side * 4 >=
                         chip::same_pipe_rule(surroundings_.family, Pipe::M).long_bytes;
}

pto::Extents Accesses::least_valid(Value tile) const {
  const pto::TileSpec spec = pto::spec_of(tile);
  auto alloc = tile.getDefiningOp<pto::AllocTileOp>();
  const auto least = [&](int64_t stated, int64_t limit, Value given) -> int64_t {
    if (stated != pto::dynamic) return stated;
    const auto may_change = [](mlir::Operation* user) {
      return llvm::isa<pto::SetValidShapeOp, pto::TAssignOp>(user);
    };
    if (!given || llvm::any_of(tile.getUsers(), may_change)) return 0;
    return std::clamp<int64_t>(scalars_.range(given).low, 0, limit);
  };
  return {least(spec.valid.rows, spec.shape.rows, alloc ? alloc.getValidRows() : nullptr),
          least(spec.valid.cols, spec.shape.cols, alloc ? alloc.getValidCols() : nullptr)};
}

}  // namespace tw::ascend::sync
