// Links a kernel's object into the process. Each kernel has its own linker and memory, so there is
// no shared state to set up, lock or repair after `fork`, and dropping a kernel frees its code.

#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include <cstring>

#include "cpu/executable.h"

namespace tw::cpu {
namespace {

uint64_t find_service(llvm::StringRef name) {
#define TILEWRIGHT_SERVICE(function)                   \
  {                                                    \
    #function, reinterpret_cast<uint64_t>(&(function)) \
  }
  using namespace abi;
  const std::pair<llvm::StringRef, uint64_t> services[] = {
      TILEWRIGHT_SERVICE(tilewright_read),       TILEWRIGHT_SERVICE(tilewright_write),
      TILEWRIGHT_SERVICE(tilewright_atomic),     TILEWRIGHT_SERVICE(tilewright_prefetch),
      TILEWRIGHT_SERVICE(tilewright_sort),       TILEWRIGHT_SERVICE(tilewright_sin_cos),
      TILEWRIGHT_SERVICE(tilewright_print_text), TILEWRIGHT_SERVICE(tilewright_print_tile),
      TILEWRIGHT_SERVICE(tilewright_barrier),    TILEWRIGHT_SERVICE(tilewright_fail),
      TILEWRIGHT_SERVICE(tilewright_take),       TILEWRIGHT_SERVICE(tilewright_apply),
      TILEWRIGHT_SERVICE(tilewright_stop_flag)};
#undef TILEWRIGHT_SERVICE
  for (const auto& [known, address] : services) {
    if (known == name) return address;
  }
  return 0;
}

class Resolver : public llvm::JITSymbolResolver {
 public:
  void lookup(const LookupSet& names, OnResolvedFunction on_resolved) override {
    LookupResult found;
    for (const llvm::StringRef name : names) {
      const uint64_t address = find_service(name);
      if (address == 0) {
        on_resolved(llvm::createStringError("it calls " + name));
        return;
      }
      found.try_emplace(name, address, llvm::JITSymbolFlags::Exported);
    }
    on_resolved(std::move(found));
  }

  llvm::Expected<LookupSet> getResponsibilitySet(const LookupSet& names) override { return names; }
};

/// One mapping for all of a kernel, since its code reaches the rest by 32-bit offsets.
class ContiguousMemory : public llvm::SectionMemoryManager {
 public:
  ContiguousMemory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  // The linker does not count the table in which it puts the services' addresses. That would get a
  // mapping of its own, which in a process with large buffers can be gigabytes away.
  void reserveAllocationSpace(uintptr_t code_bytes, llvm::Align code_alignment,
                              uintptr_t constant_bytes, llvm::Align constant_alignment,
                              uintptr_t data_bytes, llvm::Align data_alignment) override {
    constexpr uintptr_t table_bytes = 1024;
    SectionMemoryManager::reserveAllocationSpace(code_bytes, code_alignment, constant_bytes,
                                                 constant_alignment, data_bytes + table_bytes,
                                                 data_alignment);
  }
};

[[noreturn]] void fail(const std::string& cause) {
  throw CompileError("cannot load the compiled kernel: " + cause);
}

}  // namespace

struct Executable::Image {
  ContiguousMemory memory;
};

Executable::Executable(std::string_view object) : image_(std::make_unique<Image>()) {
  const auto aligned = llvm::MemoryBuffer::getMemBufferCopy(object);
  auto file = llvm::object::ObjectFile::createObjectFile(*aligned);
  if (!file) fail(llvm::toString(file.takeError()));

  Resolver resolver;
  llvm::RuntimeDyld linker(image_->memory, resolver);
  linker.loadObject(**file);
  if (!linker.hasError()) linker.resolveRelocations();
  if (linker.hasError()) fail(linker.getErrorString().str());
  if (std::string error; image_->memory.finalizeMemory(&error)) fail(error);

  entry_ = reinterpret_cast<abi::Entry*>(linker.getSymbolLocalAddress(abi::entry_symbol));
  std::memcpy(&needs_, linker.getSymbolLocalAddress(abi::needs_symbol), sizeof needs_);
}

Executable::~Executable() = default;

}  // namespace tw::cpu
