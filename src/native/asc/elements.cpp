// Single elements, which the scalar unit reads, writes, converts and prints.

#include <cstring>
#include <utility>

#include "model/units/vector_math.h"
#include "native/asc/call.h"

namespace tw::compat::asc {
namespace {

using model::Scalar;

/// Native code cannot carry the mark of an undefined value. But if the next store writes the very
/// bits that the last load gave, it is taken for a copy.
struct LastLoad {
  Scalar value;
};

model::Region element_at(Call& call, const Operand& element) {
  const Address address = call.address_of(element, "the tensor");
  if (address.space != Space::Ub && address.space != Space::Global) {
    call.chip_lacks(cat("in ", to_string(address.space)),
                    "the scalar unit reaches only UB and global memory");
  }
  if (element.bits == 4 || element.bits > 64)
    call.model_lacks("of that type", "use ReinterpretCast");
  return {address, element.bits / 8};
}

std::string text_of(uint64_t bits, ElementType type) {
  if (is_float(type)) return cat(model::vector_unit::float_of(bits, type));
  return is_signed(type) ? cat(model::vector_unit::integer_of(bits, type)) : cat(bits);
}

}  // namespace

uint64_t get_value(At at, const Operand& element) {
  return run(at, [&](Call& call) -> uint64_t {
    if (call.skips(call.space_of(element))) return 0;
    const model::Region region = element_at(call, element);
    call.precede_element(region, /*writes=*/false, /*is_seen=*/call.name == Name::GetValue);
    if (call.name == Name::ReadGmByPassDCache) call.core.flush_cache();
    const Scalar value = call.core.load(call.site, region.start, region.run);
    if (value.undefined) {
      call.core.warn(Kind::Uninitialised, call.site, [&] {
        return model::Complaint{cat(call.site.name, " reads an undefined value, at byte ",
                                    region.start.offset, " of ", to_string(region.start.space)),
                                "write it first; the model cannot see what the C++ does with it"};
      });
    }
    native::state<LastLoad>().value = value;
    return value.bits;
  });
}

void set_value(At at, const Operand& element, uint64_t bits) {
  run(at, [&](Call& call) {
    if (call.skips(call.space_of(element))) return;
    const model::Region region = element_at(call, element);
    call.precede_element(region, /*writes=*/true, /*is_seen=*/region.start.space == Space::Ub);
    const Scalar last = std::exchange(native::state<LastLoad>().value, {});
    call.core.store(call.site, region.start, region.run, last.bits == bits ? last : Scalar{bits});
  });
}

void* expose(At at, const Operand& element) {
  run(at, [&](Call& call) {
    call.precede_element(element_at(call, element), /*writes=*/true, /*is_seen=*/true);
  });
  return element.kind == Operand::Kind::Global ? reinterpret_cast<void*>(element.address)
                                               : pointer_to(element);
}

void* pointer_to(const Operand& local) {
  const Space space = space_of(local.position, native::core().chip().family());
  return local_pointer(space < Space::Private ? static_cast<Memory>(space) : Memory::L1,
                       local.address);
}

void flush_cache(At at) {
  run(at, [](Call& call) {
    call.core.flush_cache();
    call.core.spend(call.site, 1);
  });
}

void dump(At at, const Operand& tensor, uint32_t tag, int64_t count, int64_t row_length) {
  run(at, [&](Call& call) {
    if (call.skips(call.space_of(tensor))) return;
    const Address start = call.address_of(tensor, "the tensor");
    const int64_t size = std::clamp(tensor.bits / 8, 1, 8);
    // As the library does, so that it shows what all earlier calls have left.
    call.barrier(Pipe::All);
    std::string text =
        cat("DumpTensor: desc=", tag, ", addr=", start.offset, ", data_type=", type_text(tensor),
            ", position=", start.space == Space::Global ? "GM" : to_string(start.space),
            ", dump_size=", count, "\n[");
    for (int64_t i = 0; i < count; ++i) {
      const Address element = start + (i * size);
      if (i > 0) text += row_length > 0 && i % row_length == 0 ? ",\n " : ", ";
      const std::byte* bytes = call.core.peek(element, size);
      if (bytes == nullptr) {
        text += "(out of bounds)";
        break;
      }
      // Only a load waits for this core's own stores to land.
      text += text_of(start.space == Space::Global ? call.core.load(call.site, element, size).bits
                                                   : model::vector_unit::read_lane(bytes, size),
                      tensor.type);
    }
    call.core.print(text + "]\n");
  });
}

uint64_t convert_scalar(const Operand& value, ElementType to, AscendC::RoundMode mode) {
  std::array<uint64_t, 2> lanes{static_cast<uint64_t>(value.address), 0};
  model::Memory memory;
  memory.data.bases[0] = reinterpret_cast<std::byte*>(lanes.data());
  execute(
      model::VectorConvert{
          to, value.type, rounding_of(mode), !is_float(to), {{.offset = 8}}, {}, Sweep::count(1)},
      memory);
  return lanes[1];
}

}  // namespace tw::compat::asc
