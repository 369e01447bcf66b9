// Runs native code on the model.
#pragma once

#include <memory>

#include "model/launch.h"

namespace tw::native {

/// The machine code of one source file, for one kind of core.
class Code {
 public:
  virtual ~Code() = default;

  /// The user's line that the instruction at this address comes from. Empty if that is not known.
  virtual Location locate(const void* address) const = 0;
  /// Its instructions, constants and variables.
  virtual std::span<const std::byte> extent() const = 0;
};

/// An entry, with its arguments, for one kind of core.
struct Part {
  std::shared_ptr<const Code> code;
  std::function<void()> run;
};

/// Is asked once by each core for each block, on several threads.
using PartSource = std::function<Part()>;

struct Launch {
  const chip::Chip* chip = nullptr;
  Location entry;
  model::BlockShape shape;
  PartSource vector;
  PartSource cube;
  int64_t blocks = 1;
  std::vector<model::Tensor> tensors;
  /// Other host memory that the kernel may read: its arguments.
  std::span<const std::byte> arguments;
  bool auto_sync = true;
  model::Options options;
};

/// A crash of the kernel is a `trap` finding. Throws as `model::run` does.
model::Result run(const Launch& launch);

}  // namespace tw::native
