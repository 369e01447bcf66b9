// Finds a value that a loop or branch takes, but that is defined only inside it:
//
//   scf.if %x { %x = ... }
//
// MLIR's parser keeps a placeholder for the operand, frees it at the definition, and then uses it.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <optional>
#include <vector>

namespace tw::ir {

class EarlyUses {
 public:
  /// Takes each token in turn, with the number of brackets that are open before it. Gives the name
  /// of such a value once it is known, else nothing.
  llvm::StringRef see(llvm::StringRef token, int depth);

 private:
  struct Construct {
    int depth;
    bool has_reached_body = false;
    llvm::StringSet<> operands;
  };

  void follow_constructs(llvm::StringRef token, int depth);
  bool is_operand(llvm::StringRef name) const;

  std::vector<Construct> open_;
  llvm::StringRef previous_;
  /// An operand in the list of names that is being read, which an `=` would define.
  llvm::StringRef listed_;
  /// Set among the arguments of a block, as in `^bb0(%x: i1)`.
  std::optional<int> label_depth_;
};

}  // namespace tw::ir
