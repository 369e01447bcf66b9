// Vector calls that work lane by lane: arithmetic, conversions, comparisons and selection.

#include "native/asc/stages.h"

namespace tw::compat::asc {
namespace {

using AscendC::RoundMode;
using AscendC::SELMODE;
using model::Function;
using model::Immediate;
using model::Input;
using model::lanes_per_repeat;
using model::VectorOp;
using enum ElementType;

struct DeqScale {
  float value = 1;
};

/// A repeat reads all its lanes before it writes any, and that is all that the chip promises.
void check_overlap(Call& call, const Operand& dst, const Operand& src, const Lanes& lanes,
                   int64_t width) {
  if (lanes.form != Lanes::Form::Count || src.kind != Operand::Kind::Local) return;
  const auto count = static_cast<int64_t>(lanes.low);
  const auto bytes = [&](const Operand& tensor, int64_t first, int64_t last) {
    return model::Range{tensor.address + (first * tensor.bits / 8),
                        tensor.address + (std::min(last, count) * tensor.bits / 8)};
  };
  if (!bytes(dst, 0, count).overlaps(bytes(src, 0, count))) return;
  if (dst.address == src.address && dst.bits <= src.bits) return;
  bool spoils = false;
  for (int64_t done = width; done < std::min(count, call.core.capacity(Space::Ub)) && !spoils;
       done += width) {
    spoils = bytes(dst, done - width, done).overlaps(bytes(src, done, count));
  }
  const auto complain = [&] {
    return model::Complaint{
        cat(call.site.name, ": dst, from byte ", dst.address,
            " of UB, overlaps a source from byte ", src.address,
            spoils ? ", and overwrites lanes before they are read" : " in part"),
        "let them be exactly the same lanes, or keep them apart"};
  };
  if (spoils) {
    call.core.report(Kind::Overlap, call.site, complain);
  } else if (dst.bits == src.bits) {
    call.core.warn(Kind::Overlap, call.site, complain);
  }
}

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

struct Conversion {
  std::string_view from;
  std::string_view to;
  /// The modes that each `Family` takes: None, Rint, Floor, Ceil, round Away, Zero (trunc) and Odd.
  std::array<std::string_view, 3> modes;
};

constexpr std::string_view mode_letters = "NRFCAZO";
constexpr Conversion conversions[] = {
    {"f16", "f32", {"N", "N", "N"}},
    {"f16", "i32", {"RFCAZ", "RFCAZ", "RFCAZ"}},
    {"f16", "i16", {"R", "RFCAZ", "RFCAZ"}},
    {"f16", "i8", {"NFCAZ", "NRFCAZ", "NRFCAZ"}},
    {"f16", "u8", {"NFCAZ", "NRFCAZ", "NRFCAZ"}},
    {"f16", "i4", {"N", "NRFCAZ", "NRFCAZ"}},
    {"f32", "f16", {"NO", "NRFCAZO", "NRFCAZO"}},
    {"f32", "f32", {"", "RFCAZ", "RFCAZ"}},
    {"f32", "bf16", {"", "RFCAZ", "RFCAZ"}},
    {"f32", "i16", {"", "RFCAZ", "RFCAZ"}},
    {"f32", "i32", {"RFCAZ", "RFCAZ", "RFCAZ"}},
    {"f32", "i64", {"", "RFCAZ", "RFCAZ"}},
    {"bf16", "f32", {"", "N", "N"}},
    {"bf16", "i32", {"", "RFCAZ", "RFCAZ"}},
    {"i4", "f16", {"", "N", "N"}},
    {"i8", "f16", {"N", "N", "N"}},
    {"u8", "f16", {"N", "N", "N"}},
    {"i16", "f16", {"N", "NRFCAZ", "NRFCAZ"}},
    {"i16", "f32", {"", "N", "N"}},
    {"i32", "f32", {"N", "NRFCAZ", "NRFCAZ"}},
    {"i32", "f16", {"NRFCAZO", "NRFCAZO", "NRFCAZO"}},
    {"i32", "i16", {"N", "N", "N"}},
    {"i32", "i64", {"", "N", "N"}},
    {"i64", "i32", {"", "N", "N"}},
    {"i64", "f32", {"", "RFCAZ", "RFCAZ"}},
    {"i8", "i16", {"", "", "N"}},
    {"i8", "i32", {"", "", "N"}},
    {"u8", "u16", {"", "", "N"}},
    {"u8", "u32", {"", "", "N"}},
    {"i16", "u8", {"", "", "N"}},
    {"i16", "i32", {"", "", "N"}},
    {"i16", "u32", {"", "", "N"}},
    {"u16", "u8", {"", "", "N"}},
    {"u16", "u32", {"", "", "N"}},
    {"i32", "u8", {"", "", "N"}},
    {"i32", "u16", {"", "", "N"}},
    {"u32", "u8", {"", "", "N"}},
    {"u32", "i16", {"", "", "N"}},
    {"u32", "u16", {"", "", "N"}},
    {"f16", "bf16", {"", "", "RFCAZ"}},
    {"bf16", "f16", {"", "", "RFCAZ"}},
};

void require_conversion(Call& call, const Operand& dst, const Operand& src, RoundMode mode) {
  constexpr std::string_view names[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
  const auto index = static_cast<size_t>(mode);
  call.require_range("rounding mode", static_cast<int64_t>(index), 0, std::ssize(names) - 1);
  call.require_type(src.type);
  call.require_type(dst.type);
  const std::string from = type_text(src);
  const std::string to = type_text(dst);
  const auto* found = std::ranges::find_if(
      conversions, [&](const Conversion& each) { return each.from == from && each.to == to; });
  const std::string_view modes =
      found == std::end(conversions) ? "" : found->modes[static_cast<size_t>(call.family)];
  if (modes.find(mode_letters[index]) != std::string_view::npos) return;
  if (modes.empty())
    call.chip_lacks(cat("from ", from, " to ", to), "convert in steps, through half or float");
  std::vector<std::string> taken;
  for (const char letter : modes) taken.push_back(cat("CAST_", names[mode_letters.find(letter)]));
  call.chip_lacks(cat("from ", from, " to ", to, " with CAST_", names[index]),
                  "it takes " + list_text(taken, ", "));
}

/// `Select` passes its scalar, or the address of its bits, through the end of UB.
void use_library_scratch(Call& call, Operation& operation) {
  const int64_t begin = call.core.capacity(Space::Ub) - library_scratch_bytes;
  operation.scratch = {begin, begin + block_bytes};
  operation.scratch_is_hidden = true;
  operation.add(VectorOp{.type = U32, .to = {{.offset = begin}}, .sweep = Sweep::count(8)});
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

void convert(At at, const Operand& dst, const Operand& src, RoundMode mode, Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    require_conversion(call, dst, src, mode);
    const int64_t width = std::min(lanes_per_repeat(dst.type), lanes_per_repeat(src.type));
    const Strided to = call.strided(dst, "dst", width);
    const Strided from = call.strided(src, "src", width);
    check_overlap(call, dst, src, lanes, width);
    Stages stages(call, lanes, width);
    if (dst.bits == 4) {
      const Strided room = stages.room(F16);
      stages.apply(Function::Min, F16, room,
                   stages.apply(Function::Max, F16, room, from, number(-8, F16)), number(7, F16));
      stages.add(model::PackNibbles{
          false, to, stages.convert(I8, stages.room(I8, more_staging), F16, room, mode),
          stages.sweep()});
    } else if (src.bits == 4) {
      stages.add(model::PackNibbles{true, from, stages.room(I8), stages.sweep()});
      stages.add(model::VectorConvert{.to_type = F16,
                                      .from_type = I8,
                                      .to = to,
                                      .from = stages.room(I8),
                                      .sweep = stages.sweep()});
    } else if (src.type == I32 && dst.type == F16) {
      const Strided room = stages.convert(F32, stages.room(F32), I32, from);
      stages.convert(F16, to, F32,
                     stages.apply(Function::Mul, F32, room, room,
                                  number(native::state<DeqScale>().value, F32)));
    } else {
      stages.convert(dst.type, to, src.type, from, mode);
    }
    call.issue(stages.operation());
  });
}

void set_deq_scale(At at, float scale) {
  run(at, [&](Call& /*call*/) { native::state<DeqScale>().value = scale; });
}

void compare(At at, const Operand* dst, const Operand& a, const Operand& b, AscendC::CMPMODE mode,
             Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    using enum model::Comparison;
    constexpr model::Comparison comparisons[] = {Lt, Gt, Eq, Le, Ge, Ne};
    call.require_type(a.type);
    call.require_range("mode", static_cast<int64_t>(mode), 0, std::ssize(comparisons) - 1);
    const model::Comparison comparison = comparisons[static_cast<size_t>(mode)];
    const bool is_a5 = call.family == Family::A5;
    if (!is_a5 && a.type == I32 && comparison != Eq)
      call.chip_lacks("of i32 but for CMPMODE::EQ", "cast to float, or use Max or Min and then EQ");

    const int64_t width = lanes_per_repeat(a.type);
    Sweep sweep;
    if (dst == nullptr || is_a5) {
      sweep = call.sweep_of(lanes, width);
    } else {
      // The instruction that writes to UB has no mask.
      sweep = Sweep::prefix(width, lanes.form == Lanes::Form::Count
                                       ? static_cast<int64_t>(lanes.low) / width
                                       : lanes.repeats);
    }
    const Strided bits{
        dst != nullptr ? call.address_in(Space::Ub, *dst, "dst") : comparison_register,
        dst != nullptr ? width / 8 : 0};
    const model::VectorCompare instruction{
        comparison, a.type, bits, call.input(a, "src0", width), call.input(b, "src1", width),
        sweep};
    Operation& operation = call.operation(Pipe::V);
    if (dst == nullptr)
      operation.add(
          VectorOp{.type = U8, .to = bits, .sweep = Sweep::count(block_bytes), .is_fused = true});
    operation.add(instruction);
    call.issue(operation);
  });
}

void select(At at, const Operand& dst, const Operand& bits, const Operand& a, const Operand& b,
            SELMODE mode, Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(dst.type);
    const int64_t width = lanes_per_repeat(dst.type);
    const bool takes_scalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
    if (takes_scalar != (b.kind != Operand::Kind::Local)) {
      call.chip_lacks(
          "with that mode and that src1",
          "VSEL_TENSOR_SCALAR_MODE goes with a scalar, and the other modes with a tensor");
    }
    const bool advances = mode != SELMODE::VSEL_CMPMASK_SPR;
    const bool has_bits = bits.type != Mask || bits.kind != Operand::Kind::Unset;
    const bool has_b = b.type != Mask;
    Address chooser = comparison_register;
    if (has_bits) {
      chooser = call.address_in(Space::Ub, bits, "selMask");
    } else if (advances) {
      chooser = native::local_address(Space::Ub, call.foresee(comparison_register, 4));
    }
    const model::VectorSelect instruction{
        dst.type,
        call.strided(dst, "dst", width),
        {chooser, advances ? width / 8 : 0},
        call.input(a, "src0", width),
        has_b ? call.input(b, "src1", width)
              : Immediate{call.foresee(comparison_register, size_of(dst.type))},
        call.sweep_of(lanes, width)};
    const bool sets_register = has_bits && has_b && call.family != Family::A5;
    if (sets_register) call.barrier(Pipe::V);
    Operation& operation = call.operation(Pipe::V);
    if (sets_register && advances) use_library_scratch(call, operation);
    operation.add(instruction);
    call.issue(operation);
  });
}

void move_comparison(At at, const Operand& tensor, bool into_register) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    Strided to{comparison_register};
    Strided from{call.address_in(Space::Ub, tensor, into_register ? "src" : "dst")};
    if (!into_register) std::swap(to, from);
    call.issue(Pipe::V, VectorOp{.type = U8, .to = to, .a = from, .sweep = Sweep::count(16)});
  });
}

}  // namespace tw::compat::asc
