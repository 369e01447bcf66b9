// Flags, barriers, and what a signal or a queue does to the core that uses it.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/check/reader.h"
#include "ir/pto/queues.h"

namespace tw::ascend::checking {
namespace {

using Kind = Step::Kind;
using Op = Expr::Op;

template <class Flag>
void read_flag(Reader& reader, Kind kind, Flag op) {
  ExprId id = 0;
  if constexpr (std::is_same_v<decltype(op.getEventId()), pto::EventAttr>) {
    id = reader.constant(op.getEventId().getValue());
  } else {
    id = reader.pinned(reader.scalar(op.getEventId()));
  }
  Step& step = reader.emit(kind, id);
  step.pipe = op.getSrcPipe().getValue();
  step.peer = op.getDstPipe().getValue();
  if (kind == Kind::WaitFlag) std::swap(step.pipe, step.peer);
}

void signal(Reader& reader, Pipe pipe) {
  reader.meet_other_core();
  reader.emit(Kind::Signal).pipe = pipe;
}

/// On A2 and A3, that stalls all issue.
void await(Reader& reader, Pipe pipe) {
  reader.meet_other_core();
  reader.emit(Kind::Await).pipe = reader.is_a5() ? pipe : Pipe::S;
}

bool is_cube(const Reader& reader) { return reader.role.core == Core::Cube; }
Pipe producing_pipe(const Reader& reader) { return is_cube(reader) ? Pipe::Fix : Pipe::Mte3; }

Pipe consuming_pipe(const Reader& reader, const QueueEnd& queue) {
  if (!queue.is_local) return Pipe::Mte2;
  return is_cube(reader) ? Pipe::Mte1 : Pipe::V;
}

template <class Open>
void open_queue(Reader& reader, Open op) {
  QueueEnd& queue = reader.queues[op.getId()];
  queue.is_local = reader.is_a5() && !op.getGmSlotTensor();
  queue.slot_bytes = op.getSlotSize();
  queue.slots = pto::slot_count(op);
  if (!queue.is_local && op.getLocalSlotNum() > 0U) queue.slots = *op.getLocalSlotNum();
  const mlir::Value buffer = is_cube(reader) ? op.getV2cConsumerBuf() : op.getC2vConsumerBuf();
  queue.address = buffer ? reader.scalar(buffer) : 0;
  const auto owner = reader.reserved.find(buffer);
  queue.owner =
      owner != reader.reserved.end() ? owner->second : reader.add_buffer({}, pto::Memory::Vec, 0);
  queue.next = reader.variable();
  reader.assign(queue.next, ExprId{0});
  reader.meet_other_core();
}

const QueueEnd& queue_of(Reader& reader, int64_t id) {
  const auto found = reader.queues.find(id);
  if (found == reader.queues.end()) reader.refuse("a queue that has not been opened");
  return found->second;
}

/// Only the other core's credits order the uses of a slot in global memory.
void define_slot(Reader& reader, mlir::Value view) {
  Tuple parts{reader.constant(queue_slots), 0};
  for (const int64_t size : llvm::cast<pto::ViewType>(view.getType()).getShape()) {
    const ExprId extent =
        size == pto::dynamic ? reader.make({.op = Op::Unknown}) : reader.constant(size);
    parts.append({0, extent, reader.make({.op = Op::Unknown}), extent});
  }
  reader.define(view, parts);
}

void transfer(Reader& reader, Pipe pipe, mlir::Value tile, Use use) {
  Operand operand = tile_operand(reader, tile, use);
  operand.fills_blocks = use == Use::Write;
  Step& step = reader.emit(Kind::Work);
  step.pipe = pipe;
  step.operands.push_back(std::move(operand));
}

void push(Reader& reader, mlir::Value entry) {
  if (llvm::isa<pto::TileBufType>(entry.getType())) {
    await(reader, producing_pipe(reader));
    transfer(reader, producing_pipe(reader), entry, Use::Read);
  }
  signal(reader, producing_pipe(reader));
}

template <class Pop>
void pop(Reader& reader, Pop op) {
  const QueueEnd queue = queue_of(reader, op.getId());
  await(reader, consuming_pipe(reader, queue));
  if (llvm::isa<pto::ViewType>(op.getType())) return define_slot(reader, op);

  const ExprId address = reader.variable();
  const ExprId following = reader.add(queue.next, reader.constant(1));
  reader.assign({address, queue.next},
                {reader.add(queue.address, reader.scale(queue.next, queue.slot_bytes)),
                 reader.compute(Op::Rem, following, reader.constant(queue.slots))});
  reader.define(op, whole_tile(reader, pto::spec_of(op), reader.pinned(address), queue.owner,
                               op.getValidRows(), op.getValidCols()));
  if (queue.is_local) return;
  transfer(reader, Pipe::Mte2, op, Use::Write);
  signal(reader, Pipe::Mte2);
}

void meet_all(Reader& reader) {
  reader.emit(Kind::Barrier).pipe = Pipe::All;
  reader.meet_other_core();
}

}  // namespace

bool read_sync(Reader& reader, mlir::Operation* op) {
  using namespace pto;
  bool is_known = true;
  llvm::TypeSwitch<mlir::Operation*>(op)
      .Case<SetFlagOp, SetFlagDynOp>([&](auto set) { read_flag(reader, Kind::SetFlag, set); })
      .Case<WaitFlagOp, WaitFlagDynOp>([&](auto wait) { read_flag(reader, Kind::WaitFlag, wait); })
      .Case([&](BarrierOp barrier) {
        reader.emit(Kind::Barrier).pipe = barrier.getPipe().getValue();
      })
      .Case([&](FenceOp) { reader.emit(Kind::Barrier).pipe = Pipe::All; })
      .Case<TSyncOp, SetFftsOp, CacheInvalidOp>([](auto) {})
      .Case<SyncSetOp, SetCrossBlockOp, SetIntraBlockOp>(
          [&](auto set) { signal(reader, set.getPipe().getValue()); })
      .Case<SyncWaitOp, WaitCrossBlockOp>([&](auto) { await(reader, Pipe::S); })
      .Case([&](WaitIntraBlockOp wait) { await(reader, wait.getPipe().getValue()); })
      .Case([&](SyncAllOp) { meet_all(reader); })
      .Case<AicInitializePipeOp, AivInitializePipeOp>([&](auto open) { open_queue(reader, open); })
      .Case<TAllocToAivOp, TAllocToAicOp>([&](auto claim) {
        await(reader, producing_pipe(reader));
        define_slot(reader, claim);
      })
      .Case<TPushToAivOp, TPushToAicOp>([&](auto typed) { push(reader, typed.getEntry()); })
      .Case<TPopFromAicOp, TPopFromAivOp>([&](auto typed) { pop(reader, typed); })
      .Case<TFreeFromAicOp, TFreeFromAivOp>([&](auto typed) {
        signal(reader, consuming_pipe(reader, queue_of(reader, typed.getId())));
      })
      .Default([&](mlir::Operation*) { is_known = false; });
  return is_known;
}

}  // namespace tw::ascend::checking
