// Reductions of groups of lanes, which are one instruction, and of whole tensors, which are
// several.

#include <limits>

#include "model/units/vector_math.h"
#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using AscendC::ReduceType;
using model::lanes_per_repeat;
using model::Reduction;
using model::VectorReduce;
using Result = VectorReduce::Result;

struct Whole {
  Reduction reduction;
  ElementType type;
  Strided from;
  Sweep sweep;

  int64_t size() const { return size_of(type); }
  int64_t width() const { return lanes_per_repeat(type); }
  int64_t repeats() const { return repeats_of(sweep, width()); }

  /// One value for each repeat.
  VectorReduce first_pass(Address to) const {
    return {reduction, Result::Value, type, {to, size()}, from, sweep};
  }
};

/// Reduces the results of the repeats again and again, until one is left.
void add_tree(Operation& operation, const Whole& whole, Address work, Address to) {
  int64_t count = whole.repeats();
  operation.add(whole.first_pass(work));
  do {
    const Address next = count <= whole.width() ? to : staging;
    operation.add_after_barrier(
        Whole{whole.reduction, whole.type, {work}, Sweep::count(count)}.first_pass(next));
    count = units_for(count, whole.width());
    work = next;
  } while (count > 1);
}

uint64_t worst_of(const Whole& whole) {
  const bool is_max = whole.reduction == Reduction::Max;
  const float infinity = std::numeric_limits<float>::infinity();
  if (is_float(whole.type))
    return model::vector_unit::bits_of(is_max ? -infinity : infinity, whole.type);
  const uint64_t ones = ~uint64_t{0} >> (64 - (8 * whole.size()));
  const uint64_t highest = is_signed(whole.type) ? ones >> 1 : ones;
  return is_max ? highest ^ ones : highest;
}

/// Finds the first best lane, counting through all repeats. The tree has paid for that.
void add_search(Operation& operation, const Whole& whole, Address to) {
  const int64_t span = span_of(whole.sweep, whole.width());
  const model::Immediate worst{worst_of(whole)};
  operation.add(model::VectorOp{.type = whole.type,
                                .to = {staging},
                                .a = worst,
                                .sweep = Sweep::count(span),
                                .is_fused = true});
  operation.add(model::VectorOp{.type = whole.type,
                                .to = {staging},
                                .a = whole.from,
                                .sweep = whole.sweep,
                                .is_fused = true});
  operation.add(model::RowReduce{
      whole.reduction, true, whole.type, {to}, {staging, 0, whole.size()}, 1, span});
}

/// The library's scalar unit waits for the results, stores them, and lets V and MTE3 go on.
void store_results(Call& call, Address to, int64_t size, std::initializer_list<Address> from) {
  call.order(Pipe::V, Pipe::S);
  for (const Address& result : from) {
    call.precede_element({to, size}, /*writes=*/true, /*is_seen=*/true);
    call.core.store(call.site, to, size, call.core.load(call.site, result, size));
    to = to + size;
  }
  call.order(Pipe::S, Pipe::V);
  call.order(Pipe::S, Pipe::Mte3);
}

}  // namespace

Reduction reduction_of(ReduceType type) {
  return type == ReduceType::SUM   ? Reduction::Sum
         : type == ReduceType::MAX ? Reduction::Max
                                   : Reduction::Min;
}

void reduce_groups(At at, Group group, ReduceType type, AscendC::ReduceOrder order,
                   const Operand& dst, const Operand& src, Lanes lanes) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(src.type);
    if (dst.type != src.type)
      call.chip_lacks(cat("from ", type_text(src), " to ", type_text(dst)), "use Cast");
    if (group == Group::Pair && type != ReduceType::SUM)
      call.chip_lacks("but for sums", "use GatherMask, then Max or Min");
    call.require_range("repeatTime", lanes.repeats, 0, 255);
    call.require_range("dstRepStride", dst.repeat_stride, 0, 65535);
    const int64_t width = lanes_per_repeat(src.type);
    constexpr Result orders[] = {Result::ValueAndIndex, Result::IndexAndValue, Result::Value,
                                 Result::Index};
    Result result = type == ReduceType::SUM
                        ? Result::Value
                        : orders[static_cast<size_t>(order) % std::size(orders)];
    // The stride of dst counts what one repeat gives.
    int64_t count = result == Result::Value || result == Result::Index ? 1 : 2;
    if (group != Group::Repeat) {
      result = group == Group::Block ? Result::OfEachBlock : Result::OfEachPair;
      count = group == Group::Block ? model::repeat_bytes / block_bytes : width / 2;
    }
    const Strided to{call.address_in(Space::Ub, dst, "dst"),
                     dst.repeat_stride * count * size_of(dst.type)};
    call.issue(Pipe::V, VectorReduce{reduction_of(type), result, src.type, to,
                                     call.strided(src, "src", width), call.sweep_of(lanes, width)});
  });
}

void reduce_all(At at, ReduceType type, const Operand& dst, const Operand& src, const Operand& work,
                Lanes lanes, bool gives_index) {
  run_on(CoreKind::Vector, at, [&](Call& call) {
    call.require_type(src.type);
    const int64_t width = lanes_per_repeat(src.type);
    const Whole whole{reduction_of(type), src.type, call.strided(src, "src", width),
                      call.sweep_of(lanes, width)};
    const Address to = call.address_in(Space::Ub, dst, "dst");
    if (whole.repeats() == 0) return;
    const bool has_count = lanes.form == Lanes::Form::Count || lanes.form == Lanes::Form::Register;
    Operation& operation = call.operation(Pipe::V);

    if (type == ReduceType::SUM && has_count && call.family == Family::A2A3) {
      // The sums of the repeats add up in a register, one after the other.
      operation.add(whole.first_pass(staging));
      operation.add(model::RowReduce{Reduction::Sum,
                                     false,
                                     src.type,
                                     {sum_register},
                                     {staging, 0, whole.size()},
                                     1,
                                     whole.repeats()});
      call.issue(operation);
      return store_results(call, to, whole.size(), {sum_register});
    }
    const bool is_a5 = call.family == Family::A5;
    const Address index = results + block_bytes;
    if (gives_index) add_search(operation, whole, index);
    add_tree(operation, whole,
             is_a5 ? more_staging : call.address_in(Space::Ub, work, "the work tensor"),
             gives_index ? results : to);
    if (gives_index && is_a5) {
      operation.add(model::Rearrange{model::Rearrange::Engine::Unaligned,
                                     whole.size(),
                                     {to, 0, whole.size()},
                                     {results, 0, block_bytes},
                                     1,
                                     2});
    }
    call.issue(operation);
    if (gives_index && !is_a5) store_results(call, to, whole.size(), {results, index});
  });
}

uint64_t last_sum(At at, ElementType type) {
  return run(at, [&](Call& call) -> uint64_t {
    call.require_type(type);
    if (call.skips(CoreKind::Vector)) return 0;
    const model::Scalar sum = call.core.load(call.site, sum_register, size_of(type));
    call.core.require_defined(call.site, sum.undefined, "the result");
    return sum.bits;
  });
}

}  // namespace tw::compat::asc
