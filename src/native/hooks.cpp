// Shows the model what a kernel does in plain C++: its loads, its stores and its loops.

#include "tw/hooks.h"

#include <dlfcn.h>

#include "model/checks/race.h"
#include "native/block.h"
#include "support/fiber.h"
#include "support/text.h"

namespace tw::compat {
namespace {

using Kind = Finding::Kind;
using model::Address;
using model::Space;
using native::detail::Block;

/// So many without a call to the model are counted against the budget, and let other cores run.
constexpr int64_t basic_blocks_per_charge = 4096;

bool lies_in(const void* address, const void* start, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start) < bytes;
}

bool lies_in(const void* address, std::span<const std::byte> bytes) {
  return lies_in(address, bytes.data(), bytes.size());
}

/// Like `native::call`, for a statement that is known by the address after its hook.
template <class Body>
void call_from(Block& block, const void* next, const char* name, Body body) {
  const native::detail::Visit visit;
  try {
    block.basic_blocks = 0;
    block.last_site = &block.site_at(static_cast<const std::byte*>(next) - 1, name);
    body(*block.last_site);
    return;
  } catch (...) {
    visit.keep_exception();
  }
  visit.leave_kernel();
}

/// The kernel's variables, which on the chip are on its stack or in its binary.
bool is_private(const Block& block, const void* address) {
  const std::byte* stack_bottom = block.stack_top - Fiber::stack_bytes;
  return (lies_in(address, stack_bottom, Fiber::stack_bytes) &&
          address >= __builtin_frame_address(0)) ||
         lies_in(address, block.code.extent()) || lies_in(address, block.launch.arguments) ||
         std::ranges::any_of(block.states, [&](const Block::State& state) {
           return lies_in(address, state.value.get(), state.bytes);
         });
}

std::optional<Address> find_in_model(const Block& block, const void* address) {
  if (block.unified_buffer != nullptr &&
      lies_in(address, block.unified_buffer, model::mapped_unified_bytes)) {
    return native::local_address(Space::Ub, reinterpret_cast<uintptr_t>(address));
  }
  const auto holds_it = [&](const model::Tensor& tensor) { return lies_in(address, tensor.bytes); };
  if (std::ranges::none_of(block.launch.tensors, holds_it)) return std::nullopt;
  return native::global_address(address);
}

/// The access would harm the host, and cannot be left out, so this ends the run.
[[noreturn]] void refuse(Block& block, const model::Site& site, const void* address, size_t bytes,
                         model::Use use) {
  if (lies_in(address, nullptr, block.core.capacity(Space::Ub)) && address != nullptr) {
    block.core.fail(
        Kind::Trap, site,
        {cat(site.name, " goes through a null pointer, or one made from the number ",
             reinterpret_cast<uintptr_t>(address)),
         "the model can follow a pointer into UB only if it comes from a tile or tensor"});
  }
  constexpr int64_t near = 64 * chip::mib;
  if (!block.launch.tensors.empty()) {
    const Address nearest = native::global_address(address);
    const int64_t size = std::ssize(block.launch.tensors[nearest.tensor].bytes);
    if (nearest.offset > -near && nearest.offset < size + near) {
      block.core.admit(site, nearest, static_cast<int64_t>(bytes), use);
    }
  }
  block.core.fail(
      Kind::OutOfBounds, site,
      {cat(site.name, address == nullptr ? " goes through a null pointer"
                                         : " goes to memory that is not the device's"),
       "check the pointer; a kernel reaches only its arguments and what aclrtMalloc gave"});
}

void before_access(const void* address, size_t bytes, model::Use use, const void* next) {
  Block* block = native::detail::running_block();
  if (block == nullptr || bytes == 0 || is_private(*block, address)) return;
  const std::optional<Address> place = find_in_model(*block, address);
  Dl_info library;
  if (!place && use == model::Use::Read && dladdr(address, &library) != 0) return;
  bytes = std::min(bytes, size_t{1} << 56);
  const char* name = use == model::Use::Read ? "a scalar load" : "a scalar store";
  call_from(*block, next, name, [&](const model::Site& site) {
    if (!place) refuse(*block, site, address, bytes, use);
    block->core.admit(site, *place, static_cast<int64_t>(bytes), use);
  });
}

}  // namespace

void before_read(const void* address, size_t bytes, const void* next) {
  before_access(address, bytes, model::Use::Read, next);
}

void before_write(const void* address, size_t bytes, const void* next) {
  before_access(address, bytes, model::Use::Write, next);
}

void before_basic_block(const void* next) {
  Block* block = native::detail::running_block();
  if (block == nullptr) return;
  block->last_basic_block = next;
  if (++block->basic_blocks < basic_blocks_per_charge) return;
  call_from(*block, next, "a loop",
            [&](const model::Site& site) { block->core.spend(site, basic_blocks_per_charge); });
}

void give_up(const char* function, const void* next) {
  Block& block = native::detail::block();
  call_from(block, next, function, [&](const model::Site& site) {
    block.core.fail(Kind::Trap, site, {cat("the kernel has reached ", function)});
  });
  std::abort();
}

void fail_assertion(const char* condition, Where where) {
  native::call(where, "assert", [&](model::Core& core, const model::Site& site) {
    core.fail(Kind::Trap, site, {cat("assertion failed: ", condition)});
  });
  std::abort();
}

}  // namespace tw::compat
