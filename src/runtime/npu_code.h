// A kernel as code for a card: its source, its binary, and what its entry takes.
#pragma once

#include <mutex>

#include "npu/bisheng.h"
#include "npu/launcher.h"
#include "runtime/program.h"

namespace tw::runtime {

/// The way from PTO to C++.
struct Route {
  /// None means PTO C++ if the chip has it.
  std::optional<npu::Language> language;
  /// The vendor's assembler, to take the place of our passes.
  std::string ptoas;

  /// TILEWRIGHT_CODEGEN and TILEWRIGHT_PTOAS_PATH. Throws UsageError.
  static Route from_environment();
  bool operator==(const Route&) const = default;
};

/// What a launch passes for one parameter of the entry.
struct Slot {
  enum class Kind : uint8_t {
    Argument,
    /// The number of blocks asked for, of which no more start than can run at once.
    Blocks,
    Workspace,
    /// For signals between cores.
    SyncAddress,
    /// The same, where the kernel asks its caller for it. Only the card knows it.
    SyncAddressForArgument,
  };

  Kind kind = Kind::Argument;
  /// Of a workspace, for each block.
  int64_t bytes = 0;

  bool takes_argument() const {
    return kind == Kind::Argument || kind == Kind::SyncAddressForArgument;
  }
};

struct NpuCode {
  /// Its sync and whether it allows for overlap, as far as those have taken effect.
  EmitOptions options;
  npu::Source source;
  std::vector<Slot> slots;
  /// Whether its blocks wait for each other.
  bool has_barrier = false;
  /// The shared object, if it has been built, and the kind of processor that can load it.
  std::string binary;
  std::string host;

  /// Everything but the binary. Throws CompileError and UsageError.
  static NpuCode generate(const Program& program, const chip::Chip& chip,
                          const EmitOptions& options, const Route& route);
  void build(const npu::Cann& cann);
};

struct NpuKernel {
  std::string name;
  npu::Cores cores;
  std::vector<Slot> slots;
  bool has_barrier;
  npu::Launcher launcher;
};

/// What a program has for cards.
class NpuKernels {
 public:
  /// Takes what a kernel file holds, before the first launch.
  void adopt(NpuCode code, std::string file);

  /// Built, or taken from the file or the disk cache, once for each chip, options and route.
  std::shared_ptr<const NpuKernel> load(const Program& program, const chip::Chip& chip,
                                        const EmitOptions& asked, const Route& route);

 private:
  struct Variant {
    const chip::Chip* chip;
    bool insert_sync;
    bool may_alias;
    Route route;
    std::shared_ptr<const NpuKernel> kernel;
  };

  bool can_use_stored(const chip::Chip& chip, const EmitOptions& options, const Route& route) const;

  std::mutex mutex_;
  std::optional<NpuCode> stored_;
  std::string file_;
  std::vector<Variant> variants_;
};

}  // namespace tw::runtime
