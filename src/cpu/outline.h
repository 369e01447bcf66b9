#pragma once

namespace llvm {
class Function;
}

namespace tw::cpu {

/// Moves runs of the function's code into functions of their own, each of at most
/// `max_instructions`. A loop that fits in one is not cut.
void outline_parts(llvm::Function& function, unsigned max_instructions);

}  // namespace tw::cpu
