// Runs a kernel on the model.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "model/core.h"
#include "model/timing/timing.h"

namespace tw::model {

struct Evidence;
struct Probe;

/// An allocation in global memory. No two overlap, and all that they hold is defined.
struct Tensor {
  /// For messages: "%x".
  std::string name;
  std::span<std::byte> bytes;
  /// False promises that the kernel never writes it, which spares remembering who read it.
  bool may_be_written = true;
  /// False for a workspace, in which undefined bytes may be left.
  bool is_argument = true;
  /// How many of the last bytes the allocator has added. An access to them is made, and reported.
  int64_t slack = 0;
};

struct Options {
  /// Off, only the faults that make a run impossible are found: bounds, deadlock, traps, limits.
  bool checks = true;
  bool timing = true;
  /// Makes every warning a finding.
  bool strict = false;
  /// Skips the work of sites that steer nothing, which leaves the outputs meaningless.
  bool timing_only = false;
  /// Keeps the start and end of each operation.
  bool trace = false;
  /// Fills `Result::uses`. It needs `checks`.
  bool lists_uses = false;
  /// For all blocks together. An operation counts once more for each 4 KiB that it touches.
  int64_t instruction_budget = 100'000'000;
  /// In whose terms the findings advise.
  chip::Language language = chip::Language::Pto;
  Probe* probe = nullptr;
};

struct Launch {
  const chip::Chip* chip = nullptr;
  /// The kernel's head.
  const Site* entry = nullptr;
  BlockShape shape;
  int64_t blocks = 1;
  std::vector<Tensor> tensors;
  /// Called once for each core of each block, on several threads.
  std::function<void(Core&)> kernel;
  Options options;
};

/// Bytes of a tensor that a launch has used.
struct TensorUse {
  size_t tensor;
  Range bytes;
  Use use;
};

struct Result {
  std::vector<Finding> findings;
  std::vector<Finding> warnings;
  /// What lies behind those. Null if the kernel never started.
  std::shared_ptr<const Evidence> evidence;
  /// False if a fault ended the run early.
  bool is_complete = true;
  /// What the kernel printed.
  std::string output;
  /// As counted against the budget.
  int64_t instructions = 0;
  /// How many accesses the race checks remembered at the end, which is what their memory goes by.
  size_t records_kept = 0;
  /// For each buffer, the most bytes that any core had in use, up to its highest address.
  std::array<int64_t, space_count> peak_bytes{};
  std::vector<TensorUse> uses;
  /// All zero without `Options::timing`.
  Timing timing;
};

/// The result does not depend on the number of threads. Throws UsageError if the chip cannot start
/// that many blocks.
Result run(const Launch& launch);

/// The size of one of a core's buffers.
int64_t capacity_of(Space space, const chip::Chip& chip);

}  // namespace tw::model
