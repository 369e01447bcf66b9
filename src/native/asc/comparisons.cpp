// Comparisons, which give a bit for each lane, and choices by those bits.

#include "chip/memories.h"
#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using AscendC::SELMODE;
using model::Immediate;
using model::lanes_per_repeat;
using model::VectorOp;
using enum ElementType;

/// `Select` passes its scalar, or the address of its bits, through the end of UB.
void use_library_scratch(Call& call, Operation& operation) {
  const int64_t begin = chip::hidden_scratch_start(call.family);
  operation.scratch = {begin, begin + block_bytes};
  operation.scratch_is_hidden = true;
  operation.add(VectorOp{.type = U32, .to = {{.offset = begin}}, .sweep = Sweep::count(8)});
}

}  // namespace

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
