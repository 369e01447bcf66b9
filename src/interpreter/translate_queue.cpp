// The queues between a block's cube core and its vector cores, and the buffers that they reserve.

#include <llvm/ADT/TypeSwitch.h>

#include "interpreter/translator.h"
#include "ir/diagnostics.h"
#include "ir/pto/queues.h"
#include "support/text.h"

namespace tw::interpreter {
namespace {

using model::tiles::QueueSpec;

Register address_of(Translator& to, pto::ReserveBufferOp op) {
  if (op.getLocation() > pto::AddressSpace::Scaling) refuse(op.getLoc(), "a buffer in this memory");
  if (!op.getBaseAttr()) refuse(op.getLoc(), "a buffer that has not been given an address");
  Register address = to.add_buffer(op, static_cast<model::Space>(op.getLocation()), op.getSize(),
                                   op.getBaseAttr().getInt());
  address.element = ElementType::I32;
  address.type.width = 32;
  return address;
}

void translate(Translator& to, pto::ReserveBufferOp op) { to.bind(op, address_of(to, op)); }

void translate(Translator& to, pto::ImportReservedBufferOp op) {
  to.bind(op, address_of(to, pto::imported_buffer(op)));
}

const Channel& channel_of(Translator& to, int64_t id, int64_t directions, const QueueSpec& spec) {
  const auto [entry, is_new] = to.channels.try_emplace({id, directions});
  if (is_new) {
    entry->second = {to.used_signal_ids, to.make_view()};
    to.used_signal_ids += spec.id_count();
    if (spec.slots_are_workspace) {
      to.program.workspaces.push_back(
          {cat("the ring of queue ", id), spec.global_bytes(), entry->second.slots});
    }
  }
  return entry->second;
}

template <class Op>
void open_queue(Translator& to, Op op, bool is_cube) {
  if (op.getAccPushEpilogueAttr()) refuse(op.getLoc(), "acc_push_epilogue");
  QueueSpec spec{.to_vector = (op.getDirMask() & 1) != 0,
                 .to_cube = (op.getDirMask() & 2) != 0,
                 .slot_bytes = op.getSlotSize(),
                 .slot_count = pto::slot_count(op),
                 .local_slot_count = op.getLocalSlotNum().value_or(0)};
  mlir::Value ring = op.getGmSlotTensor();
  spec.is_local = !ring && to.program.chip->family() == chip::Family::A5;
  if (!ring) ring = op.getGmSlotBuffer();
  spec.slots_are_workspace = !ring && !spec.is_local;

  const Channel& channel = channel_of(to, op.getId(), op.getDirMask(), spec);
  spec.first_id = channel.first_id;
  const Register slots = ring ? to[ring] : channel.slots;
  to.dataflow.join(slots, channel.slots);
  to.dataflow.add_ring(slots);
  const size_t index = to.program.queues.size();
  to.program.queues.push_back(spec);
  to.queue_ends[{op.getId(), is_cube}] = {index, slots, op.getGmSlotTensor() != nullptr};
  to.open_queues.push_back(index);
  const auto or_zero = [&](mlir::Value given) { return given ? to[given] : to.constant(0); };
  to.emit(steps::open_queue,
          {slots, or_zero(op.getC2vConsumerBuf()), or_zero(op.getV2cConsumerBuf())}, {},
          static_cast<int64_t>(index));
}

template <class Op>
const QueueEnd& end_of(Translator& to, Op op) {
  const bool is_cube = op->getName().getStringRef().ends_with("aiv");
  const auto found = to.queue_ends.find({op.getId(), is_cube});
  if (found == to.queue_ends.end()) {
    throw CompileError(cat(to.site().name, ": no ", is_cube ? "aic" : "aiv",
                           "_initialize_pipe with id ", op.getId(), " comes before it"),
                       ir::to_location(op.getLoc()));
  }
  return found->second;
}

template <class Op>
void emit(Translator& to, Action action, Op op, std::vector<Register> operands = {},
          Register result = {}) {
  if constexpr (requires { op.getSubblock(); }) {
    if (op.getSubblock()) to.emit(steps::require_subblock, {to[op.getSubblock()]});
  }
  operands.insert(operands.begin(), to.constant(op.getSplit()));
  to.emit(action, std::move(operands), result, static_cast<int64_t>(end_of(to, op).index));
}

/// The view has the ring's strides, and the shape that its type says.
template <class Op>
void lend_slot(Translator& to, Action action, Op op) {
  if (!end_of(to, op).lends_slots) {
    refuse(op.getLoc(), "a view as the entry of a queue that has no gm_slot_tensor");
  }
  const Register slots = end_of(to, op).slots;
  const auto shape = llvm::cast<pto::ViewType>(op.getType()).getShape();
  if (shape.size() != 2) refuse(op.getLoc(), "a queue's entry of another rank than 2");
  const auto size = [&](int64_t fixed) {
    return to.constant(fixed == pto::dynamic ? steps::inherited : fixed);
  };
  const Register view = to.define(op);
  to.dataflow.join(slots, view);
  emit(to, action, op, {slots, size(shape[0]), size(shape[1])}, view);
}

template <class Op>
void push(Translator& to, Op op) {
  const Register entry = to[op.getEntry()];
  if (entry.file == Register::File::Tile) {
    to.dataflow.add_flow(to.site(), {entry}, {end_of(to, op).slots});
  }
  emit(to, steps::push, op, {entry});
}

template <class Op>
void pop(Translator& to, Op op) {
  if (llvm::isa<pto::ViewType>(op.getType())) {
    lend_slot(to, steps::pop_slot, op);
    return;
  }
  const Register tile = to.define(op);
  to.add_roaming_tile(tile);
  to.dataflow.add_flow(to.site(), {end_of(to, op).slots}, {tile});
  const auto [rows, cols] = valid_shape(to, pto::spec_of(op), op.getValidRows(), op.getValidCols());
  emit(to, steps::pop_tile, op, {rows, cols}, tile);
}

template <class Op>
void release(Translator& to, Op op) {
  const bool is_lent = op.getEntry() && llvm::isa<pto::ViewType>(op.getEntry().getType());
  emit(to, is_lent ? steps::free_slot : steps::free_tile, op);
}

}  // namespace

bool translate_queue(Translator& to, mlir::Operation* op) {
  using namespace pto;
  bool is_known = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case<ReserveBufferOp, ImportReservedBufferOp>([&](auto typed) { translate(to, typed); })
      .Case([&](AicInitializePipeOp typed) { open_queue(to, typed, /*is_cube=*/true); })
      .Case([&](AivInitializePipeOp typed) { open_queue(to, typed, /*is_cube=*/false); })
      .Case<TAllocToAivOp, TAllocToAicOp>(
          [&](auto typed) { lend_slot(to, steps::claim_slot, typed); })
      .Case<TPushToAivOp, TPushToAicOp>([&](auto typed) { push(to, typed); })
      .Case<TPopFromAicOp, TPopFromAivOp>([&](auto typed) { pop(to, typed); })
      .Case<TFreeFromAicOp, TFreeFromAivOp>([&](auto typed) { release(to, typed); })
      .Default([&](mlir::Operation*) { is_known = false; });
  return is_known;
}

}  // namespace tw::interpreter
