// tilewright-fuzz --reader=NAME [libFuzzer's flags, folders and files]. run.py is the way to start
// it.

#include <llvm/Support/raw_ostream.h>

#include "mutators.h"
#include "readers.h"

namespace tw::fuzz {
namespace {

struct Reader {
  llvm::StringRef flag;
  void (*read)(std::string_view);
  void (*mutate)(std::string&, Random&);
};

constexpr Reader readers[] = {{"--reader=pto", read_pto, mutate_text},
                              {"--reader=tile", read_tile_ir, mutate_text},
                              {"--reader=npy", read_npy_file, mutate_bytes},
                              {"--reader=kernel", read_kernel_file, mutate_kernel_file},
                              {"--reader=launch", rewrite_launches, mutate_text}};

const Reader* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  chosen = std::ranges::find(readers, *count > 1 ? (*arguments)[1] : "", &Reader::flag);
  if (chosen != std::end(readers)) return 0;
  llvm::errs() << "the first argument must be --reader=pto, tile, npy, kernel or launch\n";
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->read({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::string bytes(data, data + size);
  Random random(seed);
  chosen->mutate(bytes, random);
  return bytes.copy(reinterpret_cast<char*>(data), max_size);
}

// NOLINTEND(readability-identifier-naming)

}  // namespace tw::fuzz
