// The queues between a block's cube core and its vector cores. Each end is a `TPipe`, whose
// destructor takes the signals that are left over.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/emit/emitter.h"
#include "ir/diagnostics.h"
#include "ir/pto/queues.h"
#include "support/text.h"

namespace tw::ascend::emit {
namespace {

constexpr int64_t cross_core_flags = 16;

bool is_cube_end(mlir::Operation* op) { return pto::owner_of_queue(op) == pto::KernelKind::Cube; }

template <class Op>
bool uses_workspace(const File& file, Op op) {
  return !file.is_a5() && !op.getGmSlotBuffer() && !op.getGmSlotTensor();
}

void bind_address(Emitter& to, mlir::Value value, pto::ReserveBufferOp buffer) {
  if (!buffer.getBaseAttr()) refuse(buffer.getLoc(), "a reserved buffer with no address");
  to.bind(value, literal(buffer.getBaseAttr().getInt()));
}

/// Whether the function uses the queue, and never splits an entry.
bool splits_nothing(mlir::Operation* open, int64_t id) {
  bool is_used = false;
  bool splits = false;
  open->getParentOfType<mlir::func::FuncOp>().walk([&](mlir::Operation* op) {
    const auto split = op->getAttrOfType<mlir::IntegerAttr>("split");
    const auto own_id = op->getAttrOfType<mlir::IntegerAttr>("id");
    if (!split || (own_id ? own_id.getInt() : 0) != id) return;
    is_used = true;
    splits = splits || !split.getValue().isZero();
  });
  return is_used && !splits;
}

template <class Op>
void open_queue(Emitter& to, Op op) {
  if (op.getAccPushEpilogueAttr()) refuse(op.getLoc(), "acc_push_epilogue");
  const Channel channel = channel_of(to, op, op.getId(), op.getDirMask());
  QueueEnd end{to.names.variable(is_cube_end(op) ? "cube_queue" : "vector_queue")};
  Expr ring{"nullptr"};
  if (const mlir::Value slots = op.getGmSlotTensor()) {
    end.ring = to.view(slots);
    ring = end.ring->start();
  } else if (uses_workspace(to.file, op)) {
    const Expr start =
        exact(widened(call("get_block_idx", {})), '*', literal(to.file.workspace_bytes));
    ring = infix(to.workspace, "+", exact(start, '+', literal(channel.workspace_offset)));
  } else if (!to.file.is_a5()) {
    ring = to[op.getGmSlotBuffer()];
  }

  // On the 950, a ring is in its consumer's buffer unless it is given as a tensor.
  const bool is_local = to.file.is_a5() && !end.ring;
  std::string direction = std::array{"", "C2V", "V2C", "BOTH"}.at(op.getDirMask());
  if (to.file.is_a5() && end.ring) direction += "_GM";
  const bool is_whole = op.getNosplit().value_or(splits_nothing(op, op.getId()));
  end.type = to.file.alias(cat("Queue", op.getId()),
                           cat("TPipe<", channel.first_flag, ", Direction::DIR_", direction, ", ",
                               op.getSlotSize(), ", ", pto::slot_count(op), ", ",
                               is_local ? 2 : op.getLocalSlotNum().value_or(pto::slot_count(op)),
                               is_whole ? ", true>" : ">"));
  const auto or_zero = [&](mlir::Value given) { return given ? to[given].text : "0"; };
  to.invoke(end.type + " " + end.name,
            {ring.text, or_zero(op.getC2vConsumerBuf()), or_zero(op.getV2cConsumerBuf())});
  to.queue_ends[{op.getId(), is_cube_end(op)}] = end;
}

/// `entry` may be null.
template <class Op>
void use(Emitter& to, const char* function, Op op, mlir::Value entry) {
  const QueueEnd& end = queue_end(to, op, op.getId());
  std::vector<std::string> parameters = {end.type};
  std::vector<std::string> arguments = {end.name};
  if (entry && llvm::isa<pto::ViewType>(entry.getType())) {
    View slot = to.view(entry);
    if (slot.variable.empty()) slot.variable = declare_tensor(to, entry, slot);
    parameters.push_back(type_text(to.file, slot));
    arguments.push_back(slot.variable);
  } else if (entry) {
    parameters.push_back(type_text(to.file, to.tile(entry).spec));
    arguments.push_back(to.tile(entry).name);
  }
  constexpr std::array splits = {"NO_SPLIT", "UP_DOWN", "LEFT_RIGHT", "UP_DOWN_ODD",
                                 "LEFT_RIGHT_ODD"};
  parameters.push_back(cat("TileSplitAxis::TILE_", splits.at(op.getSplit())));
  if constexpr (requires { op.getSubblock(); }) {
    if (op.getSubblock()) arguments.push_back(call("int32_t", to[op.getSubblock()]).text);
  }
  to.invoke(function, arguments, parameters);
}

/// The view has the ring's strides, and the shape that its type says.
template <class Op>
void borrow_slot(Emitter& to, const char* function, Op op) {
  const std::optional<View>& ring = queue_end(to, op, op.getId()).ring;
  if (!ring) refuse(op.getLoc(), "a view of a slot, in a queue with no gm_slot_tensor,");
  View slot = *ring;
  const auto type = llvm::cast<pto::ViewType>(op.getType());
  for (auto [size, fixed] : llvm::zip(llvm::reverse(slot.sizes), llvm::reverse(type.getShape()))) {
    if (fixed != pto::dynamic) size = literal(fixed);
  }
  slot.element = type.getElementType();
  slot.pointer = {"nullptr"};
  slot.offset = literal(0);
  slot.variable = declare_tensor(to, op, slot);
  slot.pointer = call(slot.variable + ".data", {});
  to.bind(op, slot);
  use(to, function, op, op);
}

template <class Op>
void pop(Emitter& to, Op op) {
  if (llvm::isa<pto::ViewType>(op.getType())) {
    borrow_slot(to, "TPOP", op);
    return;
  }
  const pto::TileSpec spec = pto::spec_of(op);
  to.bind(op, declare_tile(to, op, spec,
                           op.getValidRows() ? to[op.getValidRows()] : literal(spec.shape.rows),
                           op.getValidCols() ? to[op.getValidCols()] : literal(spec.shape.cols)));
  use(to, "TPOP", op, op);
}

template <class Op>
void release(Emitter& to, Op op) {
  const bool is_lent = op.getEntry() && llvm::isa<pto::ViewType>(op.getEntry().getType());
  use(to, "TFREE", op, is_lent ? op.getEntry() : nullptr);
}

}  // namespace

void plan_channels(File& file) {
  int64_t flags = 0;
  const auto add = [&](auto op) {
    const Channel channel{flags, file.workspace_bytes};
    if (!file.channels.try_emplace({op.getId(), op.getDirMask()}, channel).second) return;
    const int64_t directions = op.getDirMask() == pto::both_ways ? 2 : 1;
    flags += 2 * directions;
    if (uses_workspace(file, op)) {
      file.workspace_bytes += directions * pto::slot_count(op) * op.getSlotSize();
    }
  };
  file.module.walk([&](mlir::Operation* op) {
    llvm::TypeSwitch<mlir::Operation*>(op).Case<pto::AicInitializePipeOp, pto::AivInitializePipeOp>(
        add);
  });
}

Channel channel_of(const Emitter& to, mlir::Operation* op, int64_t id, int64_t directions) {
  const Channel channel = to.file.channels.at({id, directions});
  if (channel.first_flag + (directions == pto::both_ways ? 4 : 2) > cross_core_flags) {
    refuse(op->getLoc(), "a queue beyond the 16 flags that the cores share");
  }
  return channel;
}

const QueueEnd& queue_end(const Emitter& to, mlir::Operation* op, int64_t id) {
  const auto found = to.queue_ends.find({id, is_cube_end(op)});
  if (found == to.queue_ends.end()) {
    throw CompileError(
        cat(op->getName().stripDialect().str(), ": no ", is_cube_end(op) ? "aic" : "aiv",
            "_initialize_pipe with id ", id, " comes before it"),
        ir::to_location(op->getLoc()));
  }
  return found->second;
}

bool emit_queue(Emitter& to, mlir::Operation* op) {
  using namespace pto;
  bool is_known = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case([&](ReserveBufferOp typed) { bind_address(to, typed, typed); })
      .Case([&](ImportReservedBufferOp typed) { bind_address(to, typed, imported_buffer(typed)); })
      .Case<AicInitializePipeOp, AivInitializePipeOp>([&](auto typed) { open_queue(to, typed); })
      .Case<TAllocToAivOp, TAllocToAicOp>([&](auto typed) { borrow_slot(to, "TALLOC", typed); })
      .Case<TPushToAivOp, TPushToAicOp>(
          [&](auto typed) { use(to, "TPUSH", typed, typed.getEntry()); })
      .Case<TPopFromAicOp, TPopFromAivOp>([&](auto typed) { pop(to, typed); })
      .Case<TFreeFromAicOp, TFreeFromAivOp>([&](auto typed) { release(to, typed); })
      .Default([&](mlir::Operation*) { is_known = false; });
  return is_known;
}

}  // namespace tw::ascend::emit
