#include "native/adapter.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "native/crashes.h"
#include "native/sites.h"
#include "support/text.h"

namespace tw::native {
namespace detail {

Block& block() {
  Block* running = running_block();
  if (running == nullptr) {
    throw UsageError(
        "device code has been called from the host; mark the entry __global__, and start it with "
        "entry<<<blocks, nullptr, stream>>>(...)");
  }
  return *running;
}

const model::Site& Block::site_at(const void* instruction, const char* name) const {
  const SiteKey key{instruction, name, -1};
  if (const model::Site* known = find_site(key)) return *known;
  const Location location = code.locate(instruction);
  return location.file.empty() ? *last_site : remember_site(key, location);
}

Visit::Visit() : block_(block()) { ++block_.visits; }

Visit::~Visit() {
  // The core may have moved to another thread.
  prepare_thread_for_crashes();
  --block_.visits;
}

model::Core& Visit::core() const { return block_.core; }

const model::Site& Visit::site(Where where, const char* name) const {
  if (where.file == nullptr) {
    const Location& last = block_.last_site->location;
    where = {last.file.c_str(), static_cast<int>(last.line)};
  }
  const SiteKey key{where.file, name, where.line};
  const model::Site* known = find_site(key);
  if (known == nullptr)
    known = &remember_site(key, {where.file, static_cast<unsigned>(where.line)});
  block_.basic_blocks = 0;
  block_.last_site = known;
  return *known;
}

void Visit::keep_exception() const { block_.exception = std::current_exception(); }

void Visit::leave_kernel() const {
  if (block_.visits > 1) std::rethrow_exception(std::exchange(block_.exception, nullptr));
  siglongjmp(block_.start, 1);
}

void* state(const void* key, size_t bytes, std::shared_ptr<void> (*make)()) {
  std::vector<Block::State>& states = block().states;
  for (const Block::State& each : states) {
    if (each.key == key) return each.value.get();
  }
  std::shared_ptr<void> value =
      make != nullptr ? make() : std::shared_ptr<void>(std::calloc(bytes, 1), std::free);
  return states.emplace_back(Block::State{key, bytes, std::move(value)}).value.get();
}

}  // namespace detail

model::Core& core() { return detail::block().core; }
const model::Site& site(Where where, const char* name) { return detail::Visit().site(where, name); }
Registers& registers() { return detail::block().registers; }
bool auto_sync() { return detail::block().launch.auto_sync; }

model::Address global_address(const void* pointer) {
  const std::vector<model::Tensor>& tensors = detail::block().launch.tensors;
  model::Address nearest{model::Space::Global, -1};
  uint64_t least = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const auto offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer) -
                                             reinterpret_cast<uintptr_t>(tensors[i].bytes.data()));
    const int64_t size = std::ssize(tensors[i].bytes);
    const uint64_t distance =
        offset < 0 ? -static_cast<uint64_t>(offset) + 1 : std::max(offset, size - 1) - (size - 1);
    if (nearest.tensor >= 0 && distance >= least) continue;
    // Far enough to be out of bounds, and near enough for a region's arithmetic.
    constexpr int64_t far = int64_t{1} << 56;
    nearest = {model::Space::Global, static_cast<int32_t>(i), std::clamp(offset, -far, far),
               tensors[i].name.c_str()};
    least = distance;
    if (distance == 0) break;
  }
  if (nearest.tensor < 0)
    compat::trap("the kernel uses global memory, but has none", Where::unknown());
  return nearest;
}

chip::Pipe pipe_of(int pipe) {
  constexpr int fix = 10;
  constexpr int all = 6;
  if (pipe == fix) return chip::Pipe::Fix;
  if (pipe == all) return chip::Pipe::All;
  if (pipe >= 0 && pipe < all) return static_cast<chip::Pipe>(pipe);
  const detail::Block& block = detail::block();
  block.core.fail(Finding::Kind::Unsupported, *block.last_site,
                  {cat("there is no pipe number ", pipe), "use one of the PIPE_ constants"});
}

}  // namespace tw::native

namespace tw::compat {

void uses_vector() {}
void uses_cube() {}

void unsupported(const char* what, Where where) {
  native::call(where, "the call", [&](model::Core& core, const model::Site& site) {
    core.fail(Finding::Kind::Unsupported,
              native::site_named({site.location.file, site.location.line}, what),
              {cat("the model does not support ", what)});
  });
  std::abort();
}

void trap(const char* why, Where where) {
  native::call(where, "trap", [&](model::Core& core, const model::Site& site) {
    core.fail(Finding::Kind::Trap, site, {why});
  });
  std::abort();
}

int print_list(const char* format, va_list values) {
  char* text = nullptr;
  const int length = vasprintf(&text, format, values);
  if (length < 0) return length;
  const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
  native::core().print({text, static_cast<size_t>(length)});
  return length;
}

int print_values(const char* format, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  va_list values;
  va_start(values, format);
  const int length = print_list(format, values);
  va_end(values);
  return length;
}

void* core_storage(const void* key, size_t bytes) {
  return native::detail::state(key, bytes, nullptr);
}

void* local_pointer(Memory memory, int64_t offset) {
  native::detail::Block& block = native::detail::block();
  uintptr_t base = 0;
  if (memory == Memory::Ub) {
    if (block.unified_buffer == nullptr) {
      native::call(Where::unknown(), "a pointer", [&](model::Core& core, const model::Site&) {
        block.unified_buffer = core.map_unified_buffer();
      });
    }
    base = reinterpret_cast<uintptr_t>(block.unified_buffer);
  }
  return reinterpret_cast<void*>(base + offset);
}

}  // namespace tw::compat
