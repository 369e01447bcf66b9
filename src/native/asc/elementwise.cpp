// Vector calls that do arithmetic lane by lane.

#include "native/asc/stages.h"

namespace tw::compat::asc {
namespace {

using model::Function;
using model::Immediate;
using model::Input;
using model::lanes_per_repeat;
using model::VectorOp;
using enum ElementType;

/// The calls that are one function of the model.
std::optional<Function> function_of(Name name) {
  switch (name) {
    case Name::Copy:
    case Name::Duplicate: return Function::Move;
    case Name::Add:
    case Name::Adds: return Function::Add;
    case Name::Sub:
    case Name::Subs: return Function::Sub;
    case Name::Mul:
    case Name::Muls: return Function::Mul;
    case Name::Div:
    case Name::Divs: return Function::Div;
    case Name::Max:
    case Name::ClampMin:
    case Name::Maxs: return Function::Max;
    case Name::Min:
    case Name::ClampMax:
    case Name::Mins: return Function::Min;
    case Name::And:
    case Name::Ands: return Function::And;
    case Name::Or:
    case Name::Ors: return Function::Or;
    case Name::Xor: return Function::Xor;
    case Name::Power: return Function::Power;
    case Name::Not: return Function::Not;
    case Name::ShiftLeft: return Function::ShiftLeft;
    case Name::ShiftRight: return Function::ShiftRight;
    case Name::Abs: return Function::Abs;
    case Name::Relu: return Function::Relu;
    case Name::LeakyRelu: return Function::LeakyRelu;
    case Name::Exp: return Function::Exp;
    case Name::Log:
    case Name::Ln: return Function::Log;
    case Name::Sqrt: return Function::Sqrt;
    case Name::Rsqrt: return Function::Rsqrt;
    default: return std::nullopt;
  }
}

struct Operands {
  Strided to;
  ElementType to_type;
  Input a;
  Input b;
  ElementType type;
};

/// to += a * b. Halves that are added to floats are multiplied as floats.
void multiply_add(Stages& stages, Operands with) {
  if (with.to_type != with.type) {
    with.a = stages.convert(F32, stages.room(F32), F16, std::get<Strided>(with.a));
    if (const auto* b = std::get_if<Strided>(&with.b)) {
      with.b = stages.convert(F32, stages.room(F32, more_staging), F16, *b);
    } else {
      with.b =
          number(std::bit_cast<f16>(static_cast<uint16_t>(std::get<Immediate>(with.b).bits)), F32);
    }
  }
  const ElementType type = with.to_type;
  stages.apply(Function::Add, type, with.to, with.to,
               stages.apply(Function::Mul, type, stages.room(type), with.a, with.b));
}

void count_up(Stages& stages, const Operands& with) {
  const ElementType type = with.type;
  const int64_t count = span_of(stages.sweep(), lanes_per_repeat(type));
  const ElementType counted = is_float(type) ? I32 : type;
  const Address numbers = is_float(type) ? more_staging : staging;
  stages.add(model::Sequence{.type = counted, .to = numbers, .count = count, .is_fused = true});
  if (is_float(type)) {
    stages.add(model::VectorConvert{.to_type = type,
                                    .from_type = I32,
                                    .to = dense(staging, type, lanes_per_repeat(I32)),
                                    .from = {numbers},
                                    .sweep = Sweep::count(count),
                                    .is_fused = true});
  }
  stages.add(VectorOp{Function::Add, type, with.to, stages.room(type), with.a, stages.sweep()});
}

void compose(Call& call, Stages& stages, const Operands& with) {
  const auto& [to, to_type, a, b, type] = with;
  const Strided room = stages.room(type);
  switch (call.name) {
    case Name::Reciprocal: stages.apply(Function::Div, type, to, number(1, type), a); break;
    case Name::Neg:
      stages.apply(Function::Mul, type, to, a,
                   is_float(type) ? number(-1, type) : Immediate{~uint64_t{0}});
      break;
    case Name::CreateVecIndex: count_up(stages, with); break;
    case Name::Axpy:
    case Name::MulAddDst: multiply_add(stages, with); break;
    case Name::FusedMulAdd:
      stages.apply(Function::Add, type, to, stages.apply(Function::Mul, type, room, to, a), b);
      break;
    case Name::MulAddRelu:
    case Name::FusedMulAddRelu:
      stages.apply(Function::Add, type, room, stages.apply(Function::Mul, type, room, to, a), b);
      stages.apply(Function::Relu, type, to, room);
      break;
    case Name::MulCast:
      stages.convert(to_type, to, type, stages.apply(Function::Mul, type, room, a, b));
      break;
    default: {
      const bool adds = call.name == Name::AddRelu || call.name == Name::AddReluCast;
      stages.apply(adds ? Function::Add : Function::Sub, type, room, a, b);
      stages.apply(Function::Relu, type, to_type == type ? to : room, room);
      if (to_type != type) stages.convert(to_type, to, type, room);
    }
  }
}

/// `Copy` alone counts lanes for each of its repeats, and not in all.
VectorOp counted_copy(Operands with, int64_t lanes, int64_t repeats) {
  for (Strided* side : {&with.to, &std::get<Strided>(with.a)}) {
    side->call_pitch = side->repeat_pitch;
    side->repeat_pitch = model::repeat_bytes / block_bytes * side->block_pitch;
  }
  return {Function::Move, with.type, with.to, with.a, {}, Sweep::count(lanes, repeats)};
}

bool may_give(Name name, ElementType to, ElementType from) {
  switch (name) {
    case Name::Axpy:
    case Name::MulAddDst: return to == from || to == F32;
    case Name::MulCast: return to == I8 || to == U8;
    case Name::AddReluCast:
    case Name::SubReluCast: return to == (from == F32 ? F16 : I8);
    default: return true;
  }
}

}  // namespace

void map(At at, const Operand& dst, const Operand& a, const Operand& b, Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    const std::optional<Function> function = function_of(call.name);
    call.require_type(a.type);
    if (!may_give(call.name, dst.type, a.type) || dst.bits == 4)
      call.chip_lacks(cat("from ", type_text(a), " to ", type_text(dst)), "use Cast");
    const bool shifts = function == Function::ShiftLeft || function == Function::ShiftRight;
    if (shifts && b.kind == Operand::Kind::Local && call.family != Family::A5)
      call.chip_lacks("by a tensor", "shift all lanes by one scalar");
    const int64_t width = std::min(lanes_per_repeat(dst.type), lanes_per_repeat(a.type));
    const bool is_unary = b.kind == Operand::Kind::Scalar || b.type == Mask;
    const Operands with{call.strided(dst, "dst", width), dst.type,
                        call.input(a, is_unary ? "src" : "src0", width),
                        b.type == Mask ? Input() : call.input(b, "src1", width), a.type};
    check_overlap(call, dst, a, lanes, width);
    check_overlap(call, dst, b, lanes, width);
    Stages stages(call, lanes, width);
    if (call.name == Name::Copy && stages.sweep().mask == Sweep::Mask::Count) {
      stages.add(counted_copy(with, stages.sweep().lanes, lanes.repeats));
    } else if (function) {
      stages.apply(*function, with.type, with.to, with.a, with.b);
    } else {
      compose(call, stages, with);
    }
    call.issue(stages.operation());
  });
}

}  // namespace tw::compat::asc
