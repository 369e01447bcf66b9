// Flags and barriers within a core, and the barrier of all cores.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/emit/asc/asc.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

using chip::Pipe;

std::string short_name(pto::PipeAttr pipe) {
  return llvm::StringRef(chip::to_string(pipe.getValue())).split('_').second.str();
}

/// The pairs that `HardEvent` has on every chip that has both pipes.
bool is_event(llvm::StringRef pair) {
  constexpr llvm::StringLiteral events =
      "MTE2_MTE1 MTE1_MTE2 MTE1_M M_MTE1 MTE2_V V_MTE2 MTE3_V V_MTE3 M_V V_M MTE3_MTE1 MTE1_MTE3 "
      "MTE1_V MTE2_M M_MTE2 V_MTE1 M_FIX FIX_M MTE3_MTE2 MTE2_MTE3 S_V V_S S_MTE2 MTE2_S S_MTE3 "
      "MTE3_S MTE2_FIX FIX_MTE2 FIX_S M_S FIX_MTE3 MTE1_FIX FIX_MTE1";
  return mentions(events, pair);
}

template <class Op>
void emit_flag(Emitter& to, const char* function, Op op, const Expr& id) {
  const std::string pair = short_name(op.getSrcPipe()) + "_" + short_name(op.getDstPipe());
  if (!is_event(pair)) refuse(op.getLoc(), "a flag " + pair, "order those pipes through a third");
  if (id.constant() && !Range{0, 7}.contains(id.range)) {
    refuse(op.getLoc(), "flag " + id.text + ", of a chip that has 0 to 7,");
  }
  to.invoke(function, {id.constant() ? cat("EVENT_ID", id.range.low) : id.text},
            {"HardEvent::" + pair});
}

void emit(Emitter& to, pto::SetFlagOp op) {
  emit_flag(to, "SetFlag", op, literal(op.getEventId().getValue()));
}

void emit(Emitter& to, pto::WaitFlagOp op) {
  emit_flag(to, "WaitFlag", op, literal(op.getEventId().getValue()));
}

void emit(Emitter& to, pto::SetFlagDynOp op) { emit_flag(to, "SetFlag", op, to[op.getEventId()]); }

void emit(Emitter& to, pto::WaitFlagDynOp op) {
  emit_flag(to, "WaitFlag", op, to[op.getEventId()]);
}

/// The hardware orders S, and on the 950 also V. CANN's compiler rejects a barrier there.
void emit(Emitter& to, pto::BarrierOp op) {
  const Pipe pipe = op.getPipe().getValue();
  if (pipe == Pipe::S || (pipe == Pipe::V && to.file.is_a5())) return;
  to.invoke("PipeBarrier", {}, {cat(chip::to_string(pipe))});
}

/// It waits for nothing in PTO C++ either.
void emit(Emitter& /*to*/, pto::TSyncOp /*op*/) {}

/// CANN's own build gives an entry that is declared as mixed this address.
void emit(Emitter& /*to*/, pto::SetFftsOp /*op*/) {}

void emit(Emitter& to, pto::SyncAllOp op) {
  if (op.getMode() != pto::SyncAllMode::Hard) refuse(op.getLoc(), "syncall through a workspace");
  to.lines.add(op.getCoreType() == pto::SyncCores::Both ? "SyncAll<false>();" : "SyncAll();");
}

void emit(Emitter& to, pto::CacheInvalidOp op) {
  const mlir::Value address = op.getAddress();
  const mlir::Type byte = mlir::IntegerType::get(op.getContext(), 8);
  const View view = address ? View{pto::element_of(address.getType()), pointer_of(to, address)}
                            : View{byte, {"nullptr"}};
  to.invoke("DataCacheCleanAndInvalid", {global_tensor(to, view)},
            {element_text(view.element),
             address ? "CacheLine::SINGLE_CACHE_LINE" : "CacheLine::ENTIRE_DATA_CACHE"});
}

void emit(Emitter& to, pto::FenceOp op) {
  to.invoke("PipeBarrier", {}, {"PIPE_ALL"});
  if (op.getScope() != pto::FenceScope::Local) to.invoke("DataSyncBarrier", {}, {"MemDsbT::DDR"});
}

}  // namespace

bool emit_sync(Emitter& to, mlir::Operation* op) {
  using namespace pto;
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<SetFlagOp, WaitFlagOp, SetFlagDynOp, WaitFlagDynOp, BarrierOp, TSyncOp, SetFftsOp,
            SyncAllOp, CacheInvalidOp, FenceOp>([&](auto typed) {
        emit(to, typed);
        return true;
      })
      .Default(false);
}

}  // namespace tw::ascend::emit::asc
