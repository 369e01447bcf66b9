// Runs native code on the model.
#pragma once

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
  const Code* code = nullptr;
  std::function<void()> run;
};

struct Launch {
  const chip::Chip* chip = nullptr;
  Location entry;
  model::BlockShape shape;
  Part vector;
  Part cube;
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
