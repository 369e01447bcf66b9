// The launches that `tilewright selftest` makes. They are part of the command, so that it needs no
// other file.
#pragma once

#include <functional>

#include "chip/chip.h"
#include "support/npy.h"
#include "tilewright/kernel.h"

namespace tw::cli {

struct Case {
  using Value = std::variant<detail::Literal, Array>;

  std::string name;
  /// Throws CompileError if the case does not apply.
  std::function<AnyKernel()> load;
  int64_t blocks = 1;
  /// Gives the same values each time.
  std::function<std::vector<Value>(const AnyKernel&)> arguments;
  /// How far f32 results may be from the model's, as a part of the largest.
  double tolerance = 1e-5;
};

/// The examples, and a kernel for each feature of a launch that those lack.
std::vector<Case> example_cases();
/// One for each row of the instruction table.
std::vector<Case> instruction_cases(const chip::Chip& chip);

/// `file` is the name that it goes by.
AnyKernel load_text(const std::string& file, std::string_view text);

}  // namespace tw::cli
