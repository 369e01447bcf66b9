// Signals between cores.

#include <llvm/ADT/TypeSwitch.h>

#include "ascend/emit/asc/cube.h"
#include "support/text.h"

namespace tw::ascend::emit::asc {
namespace {

/// The modes of `CrossCoreSetFlag`. Only the 950 can name one vector core.
enum Reach : uint8_t { AllOfKind = 0, CubeAndVectors = 2, OneToOne = 4 };

/// What the libraries keep for the barrier of all cube cores.
constexpr int cubes_met = 11;

template <class Op>
void exchange(Emitter& to, Op op, bool sends, Reach reach) {
  const uint32_t mode = reach == OneToOne ? reach : op.getFftsMode().value_or(reach);
  if (reach != OneToOne && mode > CubeAndVectors) refuse_form(op, "with this ffts_mode");
  const Expr id =
      op.getEventIdDyn() ? to[op.getEventIdDyn()] : literal(op.getEventIdAttr().getInt());
  // A wait holds up all issue, unless it is for one vector core.
  const chip::Pipe pipe = sends || reach == OneToOne ? op.getPipe().getValue() : chip::Pipe::S;
  std::vector<std::string> parameters;
  if (sends || to.file.is_a5()) parameters = {cat(mode), cat(chip::to_string(pipe))};
  to.invoke(sends ? "CrossCoreSetFlag" : "CrossCoreWaitFlag", id.text, parameters);
}

/// `SyncAll` has no form for these alone.
bool meet_cube_cores(Emitter& to, pto::SyncAllOp op) {
  if (op.getCoreType() != pto::SyncCores::CubeOnly) return false;
  to.invoke("PipeBarrier", {}, {"PIPE_ALL"});
  to.invoke("CrossCoreSetFlag", cat(cubes_met), {"0", "PIPE_FIX"});
  to.invoke("CrossCoreWaitFlag", cat(cubes_met));
  return true;
}

}  // namespace

bool emit_cross_core(Emitter& to, mlir::Operation* op) {
  using namespace pto;
  const Reach within_block = to.file.is_a5() ? OneToOne : CubeAndVectors;
  const auto as = [&](bool sends, Reach reach) {
    return [&to, sends, reach](auto typed) {
      exchange(to, typed, sends, reach);
      return true;
    };
  };
  return llvm::TypeSwitch<mlir::Operation*, bool>(op)
      .Case<SyncSetOp>(as(true, CubeAndVectors))
      .Case<SyncWaitOp>(as(false, CubeAndVectors))
      .Case<SetCrossBlockOp>(as(true, AllOfKind))
      .Case<WaitCrossBlockOp>(as(false, AllOfKind))
      .Case<SetIntraBlockOp>(as(true, within_block))
      .Case<WaitIntraBlockOp>(as(false, within_block))
      .Case([&](SyncAllOp typed) { return meet_cube_cores(to, typed); })
      .Default(false);
}

}  // namespace tw::ascend::emit::asc
