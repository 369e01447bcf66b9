// The chip's own instructions that the PTO headers offer.

#include "native/pto/operands.h"

namespace tw::compat::pto_calls {
namespace {

using chip::block_bytes;
using chip::Pipe;

model::Address address_of(const Bursts& side) {
  if (side.end == End::Global) return native::global_address(const_cast<const void*>(side.start));
  return native::local_address(side.end == End::Ub ? model::Space::Ub : model::Space::L1,
                               reinterpret_cast<uint64_t>(side.start));
}

}  // namespace

void copy_bursts(const char* name, Bursts to, Bursts from, int64_t count, int64_t blocks,
                 Where where) {
  native::call(where, name, [&](model::Core& core, const model::Site& site) {
    model::Copy copy{address_of(to),
                     address_of(from),
                     count,
                     blocks * block_bytes,
                     (blocks + to.gap) * block_bytes,
                     (blocks + from.gap) * block_bytes};
    const bool stores = to.end == End::Global;
    if (stores) {
      copy.atomic = native::registers().atomic;
      copy.atomic_type = native::registers().atomic_type;
    }
    model::Operation& operation = core.operation(site, stores                    ? Pipe::Mte3
                                                       : from.end == End::Global ? Pipe::Mte2
                                                                                 : Pipe::V);
    if (count > 0 && blocks > 0) operation.add(copy);
    core.issue(operation);
  });
}

void fill_repeats(const void* to, ElementType type, uint64_t bits, int64_t repeats,
                  int64_t block_stride, int64_t repeat_stride, Where where) {
  native::call(where, "vector_dup", [&](model::Core& core, const model::Site& site) {
    const native::Registers& registers = native::registers();
    std::array<uint64_t, 2> mask = registers.mask;
    if (size_of(type) > 2) mask[1] = 0;
    model::Operation& operation = core.operation(site, Pipe::V);
    operation.add(model::VectorOp{.type = type,
                                  .to = {address_of({to, End::Ub}), repeat_stride * block_bytes, 0,
                                         block_stride * block_bytes},
                                  .a = model::Immediate{bits},
                                  .sweep = registers.counts_lanes
                                               ? model::Sweep::count(static_cast<uint32_t>(mask[0]))
                                               : model::Sweep::of_bits(mask, repeats)});
    core.issue(operation);
  });
}

}  // namespace tw::compat::pto_calls
